import './approval-dock.css';
import { ChevronDown, ChevronUp, Hand } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { plural } from '../../shared/model/text';
import { useHost } from '../store/host';
import { useNavigation } from '../store/navigation';
import { ApprovalCard } from '../ui/approval-card';

/** Floats the oldest waiting approval over the pane. It moves nothing and never takes the focus. */
export function ApprovalDock(): ReactNode {
  const openThread = useNavigation(({ pane, selected }) => (pane === 'chat' && selected.chat) || '');
  // The conversation on show has its own in place.
  const inChat = useHost(({ conversations }) => conversations[openThread]?.id);
  const approvals = useHost((state) => state.approvals).filter(({ agentId }) => agentId !== inChat);
  const [foldedId, setFoldedId] = useState<string | null>(null);
  const [approval] = approvals;
  const folded = approval?.id === foldedId;
  const waiting = approval && `${plural(approvals.length, 'approval')} waiting`;
  return (
    <>
      <div className="visually-hidden" aria-live="polite">
        {approval && `You have ${waiting}.`}
      </div>
      {approval && (
        <section className="approval-dock" aria-label="Waiting approvals" data-folded={folded}>
          <button
            type="button"
            className="approval-dock-bar cluster"
            aria-expanded={!folded}
            onClick={() => setFoldedId(folded ? null : approval.id)}
          >
            <Hand />
            <span className="grow">{waiting}</span>
            {folded ? <ChevronDown /> : <ChevronUp />}
          </button>
          {!folded && <ApprovalCard key={approval.id} approval={approval} />}
        </section>
      )}
    </>
  );
}
