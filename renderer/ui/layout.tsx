import './layout.css';
import type { LucideIcon } from 'lucide-react';
import { type ComponentProps, type ReactNode, useId } from 'react';
import { navigate } from '../store/navigation';
import { Button } from './button';

/** A pane that scrolls as one column. */
export function Page({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="page">
      <div className="page-column">{children}</div>
    </div>
  );
}

/** A box that scrolls, which the keyboard must therefore be able to reach. */
export function Scroller(props: ComponentProps<'div'>): ReactNode {
  // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex
  return <div tabIndex={0} {...props} />;
}

export function Section({ title, note, children }: { title: string; note?: string; children: ReactNode }): ReactNode {
  const id = useId();
  return (
    <section className="section" aria-labelledby={id}>
      <div>
        <h2 id={id}>{title}</h2>
        {note && <p className="muted">{note}</p>}
      </div>
      {children}
    </section>
  );
}

interface RowProps {
  title: ReactNode;
  note?: ReactNode;
  /** The control takes a column of its own, as text fields and lists need. */
  wide?: boolean;
  children?: ReactNode;
}

/** A line of a `.card`: what it is on the left, its control on the right. */
export function Row({ title, note, wide, children }: RowProps): ReactNode {
  return (
    <div className="row" data-wide={wide}>
      <div className="row-text">
        <div className="row-title">{title}</div>
        {note && <p>{note}</p>}
      </div>
      <div className="row-control">{children}</div>
    </div>
  );
}

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  /** What will appear here. */
  children: ReactNode;
  /** The next step. */
  action?: ReactNode;
}

export function EmptyState({ icon: Icon, title, children, action }: EmptyStateProps): ReactNode {
  return (
    <div className="empty-state">
      <span className="empty-state-icon">
        <Icon />
      </span>
      <h2>{title}</h2>
      <p className="muted">{children}</p>
      {action}
    </div>
  );
}

export function ConnectAgentButton(): ReactNode {
  return <Button onClick={() => navigate({ pane: 'home' })}>Connect an agent</Button>;
}
