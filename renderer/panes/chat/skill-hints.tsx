import { type ReactNode, useCallback } from 'react';
import { oneLine } from '../../../shared/model/text';
import { call } from '../../store/host';
import { useQuery } from '../../store/use-query';

const MOST_SHOWN = 6;

interface SkillHintsProps {
  id: string;
  /** What follows the slash. */
  typed: string;
  onPick(name: string): void;
}

export function SkillHints({ id, typed, onPick }: SkillHintsProps): ReactNode {
  const load = useCallback(() => call('conversations.skills', { id }), [id]);
  const skills = useQuery(load) ?? [];
  const matching = skills.filter(({ name }) => name.toLowerCase().includes(typed.toLowerCase()));
  if (matching.length === 0) return null;
  return (
    <ul className="above-composer" aria-label="Skills">
      {matching.slice(0, MOST_SHOWN).map(({ name, description }) => (
        <li key={name}>
          <button type="button" className="skill-hint cluster" onClick={() => onPick(name)}>
            <code>/{name}</code>
            <span className="muted truncate">{oneLine(description, 200)}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}
