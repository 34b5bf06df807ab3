import './transcript.css';
import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown } from 'lucide-react';
import {
  type ReactNode,
  type RefObject,
  useCallback,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import type { ChatEntry } from '../../../shared/model/chat';
import { useHost } from '../../store/host';
import { ApprovalCard } from '../../ui/approval-card';
import { Button } from '../../ui/button';
import { Scroller } from '../../ui/layout';
import { Entry } from './entry';
import { WaitingQuestion } from './question';
import { Working } from './steps';
import type { History } from './use-history';

const LOAD_WITHIN_ROWS = 20;
const AT_END_PX = 48;

interface TranscriptProps {
  threadId: string;
  name: string;
  history: History;
}

function hasOwnRow({ body }: ChatEntry): boolean {
  // The plan shows as a list.
  if (body.kind === 'tool') return body.tool !== 'todo' || body.status === 'error';
  return body.kind !== 'question' || body.status !== 'waiting';
}

export function Transcript({ threadId, name, history }: TranscriptProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const { following, follow } = useFollowEnd(scroller);
  // A waiting question stays at the end, where later messages cannot bury it, until it is settled.
  const questions = useHost((state) => state.questions).filter((question) => question.threadId === threadId);
  const isWorking = useHost(({ conversations }) => Boolean(conversations[threadId]?.turn));
  const approval = useHost(
    ({ approvals, conversations }) => conversations[threadId] && approvals.find(({ agentId }) => agentId === threadId),
  );
  const waitsFor = approval ? 'approval' : questions.length > 0 && 'question';
  const entries = useMemo(() => history.entries.filter(hasOwnRow), [history.entries]);
  // oxlint-disable-next-line react/incompatible-library -- the React Compiler is not in use
  const list = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => entries[index]?.id ?? index, [entries]),
    estimateSize: () => 40,
    // Keeps the rows in view still when an older page arrives above them.
    anchorTo: 'end',
    overscan: 8,
    paddingStart: 6,
  });
  const rows = list.getVirtualItems();

  const { loadOlder } = history;
  const nearStart = !following && (rows[0]?.index ?? 0) < LOAD_WITHIN_ROWS;
  useEffect(() => {
    if (nearStart) loadOlder();
  }, [nearStart, loadOlder]);

  return (
    <div className="transcript">
      <Scroller
        ref={scroller}
        className="transcript-scroller"
        role="log"
        aria-label="Messages"
        aria-live={following ? 'polite' : 'off'}
      >
        <div className="transcript-content">
          <div className="transcript-rows" style={{ height: list.getTotalSize() }}>
            {rows.map(({ key, index, start }) => {
              const entry = entries[index];
              return (
                <div key={key} ref={list.measureElement} data-index={index} style={{ top: start }}>
                  {entry && <Entry entry={entry} previous={entries[index - 1]} name={name} />}
                </div>
              );
            })}
          </div>
          {questions.map((question) => (
            <WaitingQuestion key={question.id} question={question} name={name} />
          ))}
          {approval && (
            <div className="card inline-approval">
              <ApprovalCard key={approval.id} approval={approval} position={list.getTotalSize()} />
            </div>
          )}
          {isWorking && !waitsFor && <Working />}
        </div>
      </Scroller>
      {!following && (
        <Button icon={ArrowDown} onClick={follow}>
          {waitsFor ? `Go to the ${waitsFor}` : 'Jump to latest'}
        </Button>
      )}
    </div>
  );
}

/** Holds the view at the end as the content grows, until the owner scrolls up. */
function useFollowEnd(scroller: RefObject<HTMLElement | null>): { following: boolean; follow(): void } {
  const [following, setFollowing] = useState(true);
  const held = useRef(true);

  const follow = useCallback(() => {
    held.current = true;
    setFollowing(true);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [scroller]);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    let lastTop = 0;
    const onScroll = (): void => {
      const { scrollTop, scrollHeight, clientHeight } = element;
      if (scrollHeight - scrollTop - clientHeight < AT_END_PX) held.current = true;
      else if (scrollTop < lastTop) held.current = false;
      lastTop = scrollTop;
      setFollowing(held.current);
    };
    const observer = new ResizeObserver(() => held.current && follow());
    for (const box of [element, ...element.children]) observer.observe(box);
    element.addEventListener('scroll', onScroll);
    return () => {
      observer.disconnect();
      element.removeEventListener('scroll', onScroll);
    };
  }, [scroller, follow]);

  return { following, follow };
}
