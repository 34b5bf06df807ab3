import type { ReactNode } from 'react';
import type { CommandEffect, Effect, WriteEffect } from '../../shared/model/effect';
import { makeVisible } from '../../shared/model/text';
import { CodeBlock } from './code';

const WRITE_VERBS: Record<WriteEffect['action'], string> = {
  write: 'Change',
  delete: 'Delete',
  stage: 'Stage',
  commit: 'Commit in',
};

export function EffectDetail({ effect }: { effect: Effect }): ReactNode {
  switch (effect.kind) {
    case 'command':
      return <CommandDetail command={effect} />;
    case 'read':
      return <CodeBlock label={effect.secret ? 'Read a file that may hold secrets' : 'Read'} text={effect.path} />;
    case 'write': {
      const warning = effect.runsLater ? ' a file that other programs will run' : '';
      return <CodeBlock label={WRITE_VERBS[effect.action] + warning} text={effect.path} />;
    }
    case 'network':
      return <CodeBlock label="Reach this host" text={effect.host} />;
    case 'signal':
      return <CodeBlock label="Signal a process" text={`${effect.signal} to ${effect.program} (${effect.pid})`} />;
    case 'unknown':
      return <CodeBlock label="Use a tool whose effects Gangway cannot see or undo" text={effect.name} />;
    case 'delegate':
      return <p>Hand a task to {effect.to}, on your account.</p>;
    case 'clipboard':
      return (
        <p>{effect.action === 'read' ? 'Read what is on your clipboard.' : 'Replace what is on your clipboard.'}</p>
      );
  }
}

function CommandDetail({ command }: { command: CommandEffect }): ReactNode {
  const variables = Object.entries(command.env).map(([name, value]) =>
    value === null ? `unset ${name}` : `${name}=${value}`,
  );
  return (
    <>
      <CodeBlock label="Command" text={command.text} />
      <p className="approval-folder">
        <span className="muted">In</span> <code>{makeVisible(command.cwd)}</code>
      </p>
      {variables.length > 0 && <CodeBlock label="With these variables" text={variables.join('\n')} />}
      {command.stdin && <CodeBlock label="With this input" text={command.stdin} />}
    </>
  );
}
