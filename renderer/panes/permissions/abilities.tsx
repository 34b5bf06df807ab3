import './abilities.css';
import { Ban, Check, CircleHelp, type LucideIcon } from 'lucide-react';
import { type ReactNode, useCallback } from 'react';
import { type Outcome, OUTCOME_NAMES, OUTCOMES } from '../../../shared/model/ability';
import type { Mode } from '../../../shared/model/mode';
import { call, useHost } from '../../store/host';
import { useQuery } from '../../store/use-query';

const ICONS: Record<Outcome, LucideIcon> = { allow: Check, ask: CircleHelp, refuse: Ban };

/** What a mode comes to on this machine, with its settings and its sandbox. */
export function AbilityLists({ mode }: { mode: Mode }): ReactNode {
  const limits = useHost(({ settings, sandbox }) => [settings.allowShell, settings.allowWrite, sandbox.on].join());
  const load = useCallback(() => call('permissions.abilities', { mode }), [mode]);
  const abilities = useQuery(load, limits);
  return (
    <div className="abilities">
      {OUTCOMES.filter((outcome) => abilities?.[outcome].length).map((outcome) => {
        const Icon = ICONS[outcome];
        return (
          <div key={outcome} data-outcome={outcome}>
            <h4>
              <Icon />
              {OUTCOME_NAMES[outcome]}
            </h4>
            <ul aria-label={OUTCOME_NAMES[outcome]}>
              {abilities?.[outcome].map((words) => (
                <li key={words}>{words}</li>
              ))}
            </ul>
          </div>
        );
      })}
    </div>
  );
}
