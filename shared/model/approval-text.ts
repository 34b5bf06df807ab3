import type { Approval } from './approval';
import { type CommandEffect, type Effect, isConfined, type WriteEffect } from './effect';
import { describeRule } from './rule';

/** A key or click that comes sooner than this after an approval has appeared was aimed at something else. */
export const ARMING_MS = 600;

/** `label` is ours. `text` may be an agent's, so show it through `makeVisible`. */
export interface Section {
  label: string;
  text: string;
  /** Short enough to follow its label on one line. */
  inline?: boolean;
}

const WRITE_VERBS: Record<WriteEffect['action'], string> = {
  write: 'Change',
  delete: 'Delete',
  stage: 'Stage',
  commit: 'Commit in',
};

function commandSections({ text, cwd, env, stdin, confinement, terminal }: CommandEffect): Section[] {
  const variables = Object.entries(env).map(([name, value]) => (value === null ? `unset ${name}` : `${name}=${value}`));
  return [
    {
      label: `${terminal ? 'Typed in a terminal' : 'Command'}, ${isConfined(confinement) ? 'in the sandbox' : 'with your whole account'}`,
      text,
    },
    { label: 'In', text: cwd, inline: true },
    { label: 'With these variables', text: variables.join('\n') },
    { label: 'With this input', text: stdin ?? '' },
  ];
}

/** Some may have no text. */
export function effectSections(effect: Effect): Section[] {
  switch (effect.kind) {
    case 'command':
      return commandSections(effect);
    case 'read':
      return [{ label: effect.secret ? 'Read a file that may hold secrets' : 'Read', text: effect.path }];
    case 'write': {
      const warning = effect.runsLater ? ' a file that other programs will run' : '';
      const lasting = effect.permanent ? ' (cannot be undone)' : '';
      return [{ label: WRITE_VERBS[effect.action] + warning + lasting, text: effect.path }];
    }
    case 'network':
      return [{ label: 'Reach this host', text: effect.host }];
    case 'signal':
      return [{ label: 'Signal a process', text: `${effect.signal} to ${effect.program} (${effect.pid})` }];
    case 'unknown':
      return [{ label: 'Use a tool whose effects Gangway cannot see', text: effect.name }];
    case 'delegate':
      return [{ label: 'Hand a task, on your account, to', text: effect.to }];
    case 'clipboard':
      return [{ label: 'Clipboard', text: effect.action === 'read' ? 'Read what is on it' : 'Replace what is on it' }];
  }
}

/** All that the owner must see before answering, as plain text. */
export function approvalSections({ effects, diff = '', detail = '', rules }: Approval): Section[] {
  return [
    ...effects.flatMap(effectSections),
    { label: 'Changes', text: diff.trimEnd() },
    { label: 'Details', text: detail },
    { label: '“Always” also lets this agent, from now on', text: rules.map(describeRule).join('\n') },
  ].filter(({ text }) => text !== '');
}
