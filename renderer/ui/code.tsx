import './code.css';
import { type ReactNode, useMemo } from 'react';
import { makeVisible, plural } from '../../shared/model/text';

/** Past this, an element for each line would stall the page; the diff is then shown whole but uncoloured. */
const MOST_COLOURED_LINES = 3000;
/** From here on a block may run out of view, so its label says how much there is. */
const LONG_BLOCK_LINES = 6;

interface BlockProps {
  label?: string;
  text: string;
}

/** Exactly what an agent sent, wrapped and never cut, with hidden characters spelled out. */
export function CodeBlock({ label, text }: BlockProps): ReactNode {
  const visible = useMemo(() => makeVisible(text), [text]);
  return (
    <Block label={label} text={text}>
      <pre className="code-block">{visible}</pre>
    </Block>
  );
}

export function Diff({ text, bare }: { text: string; bare?: boolean }): ReactNode {
  const lines = useMemo(() => makeVisible(text).replace(/\n$/, '').split('\n'), [text]);
  const label = bare ? undefined : 'Changes';
  if (lines.length > MOST_COLOURED_LINES) return <CodeBlock label={label} text={text} />;
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  return (
    <Block label={label} text={text}>
      <pre className="code-block diff">
        {lines.map((line, index) => (
          <span key={index} data-mark={index < firstHunk ? '@' : line[0]}>
            {line}
            {'\n'}
          </span>
        ))}
      </pre>
    </Block>
  );
}

function Block({ label, text, children }: BlockProps & { children: ReactNode }): ReactNode {
  const lines = useMemo(() => text.trimEnd().split('\n').length, [text]);
  return (
    <div>
      {label && (
        <div className="code-label">
          {label}
          {lines >= LONG_BLOCK_LINES && ` · ${plural(lines, 'line')}`}
        </div>
      )}
      {children}
    </div>
  );
}
