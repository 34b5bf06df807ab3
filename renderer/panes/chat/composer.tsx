import './composer.css';
import { ArrowUp } from 'lucide-react';
import type { KeyboardEvent, ReactNode, Ref } from 'react';
import { IconButton } from '../../ui/button';
import { useDraft } from './use-draft';

interface ComposerProps {
  threadId: string;
  name: string;
  /** Resolves to whether it was taken. If not, the text comes back. */
  onSend(text: string): Promise<boolean>;
  /** Text can be written, but not yet sent. */
  held?: boolean;
  ref?: Ref<HTMLTextAreaElement>;
  /** Controls, which go under the text. */
  children?: ReactNode;
}

export function Composer({ threadId, name, onSend, held, ref, children }: ComposerProps): ReactNode {
  const [draft, setDraft] = useDraft(threadId);
  const text = held ? '' : draft.trim();

  async function send(): Promise<void> {
    if (!text) return;
    setDraft('');
    if (!(await onSend(text))) setDraft(draft);
  }

  function sendOnEnter(event: KeyboardEvent): void {
    // While composing, Enter picks a word in the input method.
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    void send();
  }

  return (
    <div className="composer">
      <textarea
        ref={ref}
        rows={1}
        aria-label={`Message ${name}`}
        placeholder={`Message ${name}`}
        value={draft}
        onChange={({ target }) => setDraft(target.value)}
        onKeyDown={sendOnEnter}
      />
      {children && <div className="composer-controls">{children}</div>}
      <IconButton icon={ArrowUp} label="Send" variant={text ? 'primary' : 'quiet'} disabled={!text} onClick={send} />
    </div>
  );
}
