import { isIP } from 'node:net';
import { DELEGATES } from '../../shared/model/delegation';
import type { Rule } from '../../shared/model/rule';
import { statIfPresent } from '../os/change-files';
import { badRule, parseOwnerRule } from './command/owner-rule';
import { canonicalHost } from './network/address';
import type { Workspace } from './workspace';

const FORMS =
  'write one of Bash(npm test:*), Unsandboxed(git push:*), Host(example.com), Registries, Read(.env), Write(.envrc), Tool(server/tool), Clipboard(read), Delegate(codex)';

export function hostIn(text: string): string | undefined {
  const wildcard = text.startsWith('*.') ? '*.' : '';
  // People paste addresses. One with a port would seem to allow only that port, so it is not taken.
  const pasted = /^https?:\/\/([^/]+)\/?$/i.exec(text)?.[1];
  const host = canonicalHost(pasted ?? text.slice(wildcard.length));
  if (!host || (wildcard && (isIP(host) || !host.includes('.')))) return undefined;
  return wildcard + host;
}

/** Reads any rule as an owner types it. Exact commands run in, and relative paths start at, the workspace's root. */
export async function parseTypedRule(typed: string, workspace: Workspace): Promise<Rule> {
  const rule = typed.trim();
  const problem = (text: string): Error => badRule(rule, text);
  if (rule.toLowerCase() === 'registries') return { kind: 'registries' };
  const [, name = '', inner = ''] = /^(\w+)\s*\((.*)\)$/s.exec(rule) ?? [];
  const [kind, text] = [name.toLowerCase(), inner.trim()];
  switch (kind) {
    case 'bash':
      return parseOwnerRule(`Bash(${text})`, workspace.root);
    case 'unsandboxed':
      return { ...(await parseOwnerRule(`Bash(${text})`, workspace.root)), reach: 'anywhere' };
    case 'host': {
      const host = hostIn(text);
      if (!host) throw problem('give a host with no port or path, such as example.com or *.example.com');
      return { kind: 'host', host };
    }
    case 'read':
    case 'write': {
      const { path, area } = await workspace.locate(text);
      if (area !== 'workspace') throw problem("that lies outside the agent's folders. Add its folder first");
      if (text.includes('*') || (await statIfPresent(path))?.isDirectory()) throw problem('name one file');
      return { kind, path };
    }
    case 'tool':
      if (!/^[\w-]+\/(\*|[^\s*]+)$/.test(text))
        throw problem('write Tool(server/tool), or Tool(server/*) for them all');
      return { kind, name: text };
    case 'clipboard': {
      const action = text.toLowerCase();
      if (action !== 'read' && action !== 'write') throw problem('write Clipboard(read) or Clipboard(write)');
      return { kind, action };
    }
    case 'delegate': {
      const to = Object.entries(DELEGATES).find(([runner]) => runner === text.toLowerCase())?.[1];
      if (!to) throw problem('write Delegate(claude) or Delegate(codex)');
      return { kind, to };
    }
    default:
      throw problem(FORMS);
  }
}
