import './status.css';
import type { ReactNode } from 'react';
import type { Progress } from '../../shared/model/agent';
import { oneLine } from '../../shared/model/text';

export type Tone = 'neutral' | 'accent' | 'success' | 'warn' | 'danger';

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

export function Dot({ tone }: { tone: Tone }): ReactNode {
  return <span className="dot" data-tone={tone} />;
}

/** `meaning` follows the number for a screen reader: "3 unread". */
export function Count({ count, meaning }: { count: number; meaning: string }): ReactNode {
  if (count === 0) return null;
  return (
    <span className="count">
      {count > 99 ? '99+' : count}
      <span className="visually-hidden"> {meaning}</span>
    </span>
  );
}

export function ProgressBar({
  progress: { status, percent },
  label,
}: {
  progress: Progress;
  label: string;
}): ReactNode {
  return (
    <div className="progress">
      {status && <span className="truncate">{oneLine(status, 200)}</span>}
      {percent !== null && (
        <>
          <progress aria-label={label} max={100} value={percent} />
          <span>{Math.round(percent)}%</span>
        </>
      )}
    </div>
  );
}
