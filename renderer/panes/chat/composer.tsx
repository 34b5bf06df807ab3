import './composer.css';
import { ArrowUp } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import { act } from '../../store/host';
import { IconButton } from '../../ui/button';
import { useDraft } from './use-draft';

export function Composer({ threadId, name }: { threadId: string; name: string }): ReactNode {
  const [draft, setDraft] = useDraft(threadId);
  const text = draft.trim();

  async function send(): Promise<void> {
    if (!text) return;
    setDraft('');
    if (!(await act('chat.send', { threadId, text }))) setDraft(draft);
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
        rows={1}
        aria-label={`Message ${name}`}
        placeholder={`Message ${name}`}
        value={draft}
        onChange={({ target }) => setDraft(target.value)}
        onKeyDown={sendOnEnter}
      />
      <IconButton icon={ArrowUp} label="Send" variant={text ? 'primary' : 'quiet'} disabled={!text} onClick={send} />
    </div>
  );
}
