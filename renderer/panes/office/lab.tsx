import { FileUp, Play } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { create } from 'zustand';
import { messageOf } from '../../../shared/rpc/errors';
import { call } from '../../store/host';
import { navigate } from '../../store/navigation';
import { Button } from '../../ui/button';

const EXAMPLES = [
  { name: 'Example: a page', prompt: 'Make app/index.html: a small page that shows the time.', settings: '' },
  {
    name: 'Example: a screenshot',
    prompt: 'Open https://example.com in the browser, and save a screenshot as research/example.png.',
    settings: 'WORKER_TOOLS=write_file,chrome_devtools',
  },
];

/** In memory only, since settings may hold keys. It outlasts a look at a run, so that the next can vary it. */
const useDraft = create(() => ({ prompt: '', settings: '' }));

export function Lab(): ReactNode {
  const { prompt, settings } = useDraft();
  const [error, setError] = useState<string | null>(null);
  const picker = useRef<HTMLInputElement>(null);
  const report = (failure: unknown): void => setError(messageOf(failure));

  return (
    <form
      className="card office-lab"
      onSubmit={(event) => {
        event.preventDefault();
        call('office.test', { prompt, settings }).then(({ id }) => navigate({ pane: 'office', id }), report);
      }}
    >
      <label>
        Task
        <textarea
          className="input"
          rows={3}
          value={prompt}
          onChange={({ target }) => useDraft.setState({ prompt: target.value })}
        />
      </label>
      <label>
        Settings for this run
        <textarea
          className="input office-settings"
          rows={4}
          spellCheck={false}
          placeholder={'PROVIDER_MODEL=qwen3-coder:30b\nWORKER_TOOLS=read_file,write_file'}
          value={settings}
          onChange={({ target }) => useDraft.setState({ settings: target.value })}
        />
      </label>
      <p className="muted">
        The built-in agent does the run, with the worker's settings under these. They are not saved, and the office is
        not told.
      </p>
      {error && (
        <p className="office-error" role="alert">
          {error}
        </p>
      )}
      <div className="cluster">
        <Button type="submit" variant="primary" icon={Play} disabled={!prompt.trim()}>
          Run
        </Button>
        <Button icon={FileUp} onClick={() => picker.current?.click()}>
          Load a .env file
        </Button>
        <input
          ref={picker}
          type="file"
          hidden
          onChange={({ target }) =>
            target.files?.[0]?.text().then((text) => useDraft.setState({ settings: text }), report)
          }
        />
        <span className="grow" />
        {EXAMPLES.map(({ name, ...example }) => (
          <Button key={name} variant="quiet" onClick={() => useDraft.setState(example)}>
            {name}
          </Button>
        ))}
      </div>
    </form>
  );
}
