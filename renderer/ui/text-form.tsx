import './text-form.css';
import { FolderOpen } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import { messageOf } from '../../shared/rpc/errors';
import { reportError } from '../store/toasts';
import { desktop } from '../transport/desktop';
import { Button } from './button';
import { Input } from './controls';

interface TextFormProps {
  label: string;
  value: string;
  /** A rejection is shown under the field, which keeps what was typed. */
  onSubmit(text: string): Promise<unknown>;
  /** Names a button that is always there. Without it, Save appears once the text has changed. */
  action?: string;
  placeholder?: string;
  /** Offers the system's folder picker, where there is one. */
  folder?: boolean;
  /** What is typed is not shown. */
  secret?: boolean;
  disabled?: boolean;
}

/** One line of text that takes effect only when submitted. */
export function TextForm(props: TextFormProps): ReactNode {
  const { label, value, onSubmit, action, placeholder, folder, secret, disabled } = props;
  const [draft, setDraft] = useState<string | null>(null);
  const [error, setError] = useState<string | null>(null);
  const errorId = useId();
  const text = draft ?? value;

  function edit(edited: string | null): void {
    setDraft(edited);
    setError(null);
  }

  async function submit(): Promise<void> {
    try {
      await onSubmit(text.trim());
      edit(null);
    } catch (failure) {
      setError(messageOf(failure));
    }
  }

  async function browse(): Promise<void> {
    const chosen = await desktop?.chooseFolder();
    if (chosen) edit(chosen);
  }

  return (
    <form
      className="text-form"
      onSubmit={(event) => {
        event.preventDefault();
        void submit();
      }}
    >
      <div className="cluster">
        <Input
          aria-label={label}
          aria-invalid={error !== null}
          aria-describedby={error ? errorId : undefined}
          type={secret ? 'password' : 'text'}
          value={text}
          placeholder={placeholder}
          disabled={disabled}
          onChange={({ target }) => edit(target.value)}
          onKeyDown={({ key }) => key === 'Escape' && edit(null)}
        />
        {folder && desktop && (
          <Button icon={FolderOpen} disabled={disabled} onClick={() => browse().catch(reportError)}>
            Browse
          </Button>
        )}
        {(action || text !== value) && (
          <Button
            type="submit"
            variant={text ? 'primary' : 'default'}
            disabled={disabled || (!!action && !text.trim())}
          >
            {action ?? 'Save'}
          </Button>
        )}
      </div>
      {error && (
        <p id={errorId} role="alert">
          {error}
        </p>
      )}
    </form>
  );
}
