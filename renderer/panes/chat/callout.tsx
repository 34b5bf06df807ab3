import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from '../../ui/status';

export interface CalloutLook {
  icon: LucideIcon;
  tone: Tone;
  meaning: string;
}

export function Callout({ icon: Icon, tone, meaning, children }: CalloutLook & { children: ReactNode }): ReactNode {
  return (
    <div className="callout" data-tone={tone}>
      <Icon aria-label={meaning} />
      <div className="grow">{children}</div>
    </div>
  );
}
