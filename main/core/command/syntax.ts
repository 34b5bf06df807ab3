import { setFlagsFromString } from 'node:v8';
import type { Node, Parser } from 'web-tree-sitter';
import { builtFile } from '../../os/folders';

// Parsing holds the event loop, so it is given up past these. A step is a hundred of the parser's operations.
const MAX_LENGTH = 16_384;
const MAX_STEPS = 100;

let loaded: Promise<Parser> | undefined;

async function loadParser(): Promise<Parser> {
  // Optimising the grammar's one huge function would cost 30 MB and gain nothing on texts this short.
  setFlagsFromString('--liftoff-only');
  const { Language, Parser } = await import('web-tree-sitter');
  await Parser.init({ locateFile: () => builtFile('main', 'web-tree-sitter.wasm') });
  return new Parser().setLanguage(await Language.load(builtFile('main', 'tree-sitter-bash.wasm')));
}

/** What `read` makes of the text's syntax tree, which lives only for that call. Null if it is too long or tangled. */
export async function withSyntax<Result>(text: string, read: (root: Node) => Result): Promise<Result | null> {
  if (text.length > MAX_LENGTH) return null;
  const parser = await (loaded ??= loadParser());
  let steps = 0;
  // A parse that was given up would otherwise be resumed.
  parser.reset();
  const tree = parser.parse(text, null, { progressCallback: () => ++steps > MAX_STEPS });
  try {
    return tree && read(tree.rootNode);
  } finally {
    tree?.delete();
  }
}
