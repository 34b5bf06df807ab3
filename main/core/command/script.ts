import type { Node } from 'web-tree-sitter';
import { withSyntax } from './syntax';
import { readWord, type Word } from './word';

export interface SimpleCommand {
  program: string;
  args: Word[];
  /** Files that it is given with `<`. */
  inputs: string[];
  /** What joins it to the command before: `&&`, `||`, `|` or `;`, which also stands for a new line or nothing. */
  after: string;
}

interface Token {
  kind: 'word' | 'joiner' | 'redirection' | 'comment';
  source: string;
  /** No blank parts it from the token before. */
  touches: boolean;
}

const setOf = (names: string): Set<string> => new Set(names.split(' '));

const GROUPS = setOf('program list pipeline redirected_statement command command_name file_redirect');
const WORDS = setOf('word number string raw_string concatenation file_descriptor');
const JOINERS = setOf('&& || | ;');
const REDIRECTIONS = setOf('< > >> >& &> &>>');
const RESERVED = setOf('! } ]] case coproc do done elif else esac fi for function if in select then time until while');

function kindOf(type: string): Token['kind'] | undefined {
  if (WORDS.has(type)) return 'word';
  if (JOINERS.has(type)) return 'joiner';
  if (REDIRECTIONS.has(type)) return 'redirection';
  return type === 'comment' ? type : undefined;
}

/**
 * The tree's tokens, or null if it holds anything but simple commands. The grammar passes over some text that
 * means something to bash (a carriage return, an escaped space), so all that lies between tokens is checked too.
 */
function tokensOf(root: Node, text: string): Token[] | null {
  if (root.hasError) return null;
  const tokens: Token[] = [];
  let end = 0;
  const passBlanks = (until: number): boolean => {
    const gap = text.slice(end, until);
    const inComment = tokens.at(-1)?.kind === 'comment';
    if (inComment && gap !== '' && !gap.startsWith('\n')) return false;
    for (const char of gap.replaceAll(' \\\n', ' ')) {
      if (char === '\n') tokens.push({ kind: 'joiner', source: char, touches: false });
      else if (char !== ' ' && char !== '\t') return false;
    }
    return true;
  };
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (GROUPS.has(node.type)) {
      pending.push(...node.children.toReversed());
      continue;
    }
    const kind = kindOf(node.type);
    if (!kind || !passBlanks(node.startIndex)) return null;
    const source = text.slice(node.startIndex, node.endIndex);
    if (kind === 'comment' ? source.includes('\n') : kind !== 'word' && source !== node.type) return null;
    tokens.push({ kind, source, touches: node.startIndex === end && end > 0 });
    end = node.endIndex;
  }
  return passBlanks(text.length) ? tokens : null;
}

function commandOf(tokens: Token[], after: string): SimpleCommand | null {
  const words: Word[] = [];
  const inputs: string[] = [];
  for (let at = 0, token = tokens[0]; token; token = tokens[++at]) {
    const { kind, source, touches } = token;
    const next = tokens[at + 1];
    if (kind === 'word') {
      const word = readWord(source);
      if (!word || (touches && at > 0)) return null;
      if (next?.touches && !next.source.startsWith('&') && Number.isInteger(Number(source))) {
        // The number of a stream, which belongs to the redirection that follows.
        if (source !== '1' && source !== '2') return null;
      } else words.push(word);
      continue;
    }
    const target = next?.kind === 'word' ? readWord(next.source) : null;
    if (!target || target.glob || tokens[++at + 1]?.touches) return null;
    if (source === '<' && target.text !== '/dev/null') inputs.push(target.text);
    else if (!(source === '>&' ? ['1', '2'] : ['/dev/null']).includes(target.text)) return null;
  }
  const [program, ...args] = words;
  if (!program || program.glob || program.text.includes('=') || RESERVED.has(program.text)) return null;
  return { program: program.text, args, inputs, after };
}

function commandsOf(tokens: Token[]): SimpleCommand[] | null {
  const commands: SimpleCommand[] = [];
  let current: Token[] = [];
  let after = ';';
  for (const token of [...tokens, { kind: 'joiner', source: '\n', touches: false } satisfies Token]) {
    if (token.kind === 'comment') {
      if (token.touches) return null;
    } else if (token.kind !== 'joiner') {
      // Bash may read two operators that touch as one.
      if (token.kind === 'redirection' && token.touches && current.length === 0) return null;
      current.push(token);
    } else if (current.length > 0 || token.source !== '\n') {
      const command = commandOf(current, after);
      if (!command) return null;
      commands.push(command);
      current = [];
      after = token.source === '\n' ? ';' : token.source;
    }
  }
  return after === ';' ? commands : null;
}

/**
 * The simple commands of a plain script: one with no substitution, variable, assignment, control flow or background
 * job, and no output redirected to a file. Null for any other.
 */
export function parsePlainScript(text: string): Promise<SimpleCommand[] | null> {
  return withSyntax(text, (root) => {
    const tokens = tokensOf(root, text);
    return tokens && commandsOf(tokens);
  });
}
