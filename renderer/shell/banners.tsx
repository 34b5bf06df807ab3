import './banners.css';
import { CirclePause, type LucideIcon, TriangleAlert, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { useConnection, useHost } from '../store/host';
import type { Tone } from '../ui/status';

export function Banners(): ReactNode {
  const lost = useConnection(({ status }) => status === 'lost');
  const paused = useHost((state) => state.paused);
  const problems = useHost((state) => state.problems);
  return (
    <>
      {lost && (
        <Banner icon={Unplug} tone="danger">
          The connection to Gangway was lost. Reconnecting… If it was restarted, run <code>gangway open</code>.
        </Banner>
      )}
      {Object.entries(problems).map(([topic, message]) => (
        <Banner key={topic} icon={TriangleAlert} tone="warn">
          {message}
        </Banner>
      ))}
      {paused && (
        <Banner icon={CirclePause} tone="accent">
          All agents are paused until you resume them.
        </Banner>
      )}
    </>
  );
}

function Banner({ icon: Icon, tone, children }: { icon: LucideIcon; tone: Tone; children: ReactNode }): ReactNode {
  return (
    <div className="banner" data-tone={tone} role="alert">
      <Icon />
      <p>{children}</p>
    </div>
  );
}
