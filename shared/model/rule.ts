import type { CommandEffect } from './effect';
import { REGISTRY_NAMES } from './registries';

/** Where a command's rule holds. With none it holds wherever commands run by default, but not for leaving the sandbox. */
export type RuleReach = 'sandbox' | 'anywhere';

export type CommandRule =
  | { kind: 'command-prefix'; words: string[]; reach?: RuleReach }
  | ({ kind: 'command-exact'; reach?: RuleReach } & Pick<CommandEffect, 'text' | 'cwd' | 'env' | 'stdin'>);

/** What an "always" answer allows from then on. */
export type Rule =
  | CommandRule
  | { kind: 'read'; path: string }
  | { kind: 'write'; path: string }
  /** One that starts with `*.` stands for every host below the rest. */
  | { kind: 'host'; host: string }
  | { kind: 'registries' }
  /** It goes when the terminal does. */
  | { kind: 'terminal'; id: string; name: string }
  /** As `server/tool` for an MCP server's, where `server/*` stands for them all. */
  | { kind: 'tool'; name: string }
  | { kind: 'delegate'; to: string }
  | { kind: 'clipboard'; action: 'read' | 'write' };

export interface SavedRule {
  id: number;
  rule: Rule;
  createdAt: number;
}

export function describeRule(rule: Rule): string {
  switch (rule.kind) {
    case 'command-prefix':
      return `Run${whereItHolds(rule.reach)} commands that start with: ${rule.words.map(quoteIfNeeded).join(' ')}`;
    case 'command-exact':
      return `Run${whereItHolds(rule.reach)} exactly this${Object.keys(rule.env).length > 0 ? ', with the same variables' : ''}: ${rule.text}`;
    case 'read':
      return `Read ${rule.path}`;
    case 'write':
      return `Change ${rule.path}`;
    case 'host':
      return `Reach ${rule.host}`;
    case 'registries':
      return `Reach the package registries: ${REGISTRY_NAMES}`;
    case 'terminal':
      return `Type anything in the terminal “${rule.name}”, until it closes`;
    case 'tool':
      return `Use ${rule.name}, with any input`;
    case 'delegate':
      return `Hand tasks to ${rule.to}`;
    case 'clipboard':
      return rule.action === 'read' ? 'Read the clipboard' : 'Write to the clipboard';
  }
}

function whereItHolds(reach: RuleReach | undefined): string {
  return reach === undefined ? '' : reach === 'sandbox' ? ', in the sandbox,' : ', even outside the sandbox,';
}

function quoteIfNeeded(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word);
}
