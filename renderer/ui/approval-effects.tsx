import type { ReactNode } from 'react';
import { effectSections } from '../../shared/model/approval-text';
import type { Effect } from '../../shared/model/effect';
import { makeVisible } from '../../shared/model/text';
import { CodeBlock } from './code';

export function EffectDetail({ effect }: { effect: Effect }): ReactNode {
  return effectSections(effect)
    .filter(({ text }) => text !== '')
    .map(({ label, text, inline }) =>
      inline ? (
        <p key={label} className="approval-folder">
          <span className="muted">{label}</span> <code>{makeVisible(text)}</code>
        </p>
      ) : (
        <CodeBlock key={label} label={label} text={text} />
      ),
    );
}
