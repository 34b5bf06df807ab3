import { type ReactNode, useState } from 'react';
import type { WorkerChoice } from '../../../shared/model/office';
import { messageOf } from '../../../shared/rpc/errors';
import { call, useHost } from '../../store/host';
import { Button } from '../../ui/button';
import { Input, Select } from '../../ui/controls';
import { Row } from '../../ui/layout';

const RUNNERS = [
  { value: 'builtin', name: 'Gangway' },
  { value: 'claude', name: 'Claude Code' },
  { value: 'codex', name: 'Codex' },
] as const;

export function WorkerForm(): ReactNode {
  const saved = useHost(({ settings }) => settings.officeWorker);
  const [draft, setDraft] = useState<WorkerChoice>(saved ?? { file: '', runner: 'builtin' });
  const [error, setError] = useState<string | null>(null);
  const change = (changes: Partial<WorkerChoice>): void => setDraft({ ...draft, ...changes });

  function start(): void {
    // A file manager's "copy as path" adds quotes.
    const file = draft.file.trim().replace(/^(["'])(.*)\1$/, '$2');
    setError(null);
    const choice = { file, service: draft.service?.trim() || undefined, runner: draft.runner };
    call('office.start', { choice }).catch((failure: unknown) => setError(messageOf(failure)));
  }

  return (
    <form
      className="card"
      onSubmit={(event) => {
        event.preventDefault();
        start();
      }}
    >
      <Row wide title="Settings file" note="A .env file or a YAML manifest, with the office's address and token.">
        <Input
          aria-label="Settings file"
          placeholder="~/worker/.env"
          value={draft.file}
          onChange={({ target }) => change({ file: target.value })}
        />
      </Row>
      <Row wide title="Service" note="Only for a manifest that lists several workers.">
        <Input
          aria-label="Service"
          value={draft.service ?? ''}
          onChange={({ target }) => change({ service: target.value })}
        />
      </Row>
      <Row title="Agent" note="Who does the tasks.">
        <Select label="Agent" value={draft.runner} options={RUNNERS} onChange={(runner) => change({ runner })} />
      </Row>
      <div className="row">
        <p className="grow office-error" role="alert">
          {error}
        </p>
        <Button type="submit" variant="primary" disabled={!draft.file.trim()}>
          Start the worker
        </Button>
      </div>
    </form>
  );
}
