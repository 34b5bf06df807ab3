import './agent-text.css';
import { lazy, type ReactNode, Suspense } from 'react';
import { ErrorBoundary } from '../../ui/error-boundary';

const Markdown = lazy(async () => ({ default: (await import('./markdown')).Markdown }));

/** Some Markdown takes quadratic time to parse, so longer text is shown as it was sent. */
const LONGEST_MARKDOWN = 20_000;

export function AgentText({ text }: { text: string }): ReactNode {
  const plain = <p className="plain-text">{text}</p>;
  if (text.length > LONGEST_MARKDOWN) return plain;
  return (
    // Nesting deep enough overflows the parser's stack.
    <ErrorBoundary fallback={plain}>
      <Suspense fallback={plain}>
        <Markdown text={text} />
      </Suspense>
    </ErrorBoundary>
  );
}
