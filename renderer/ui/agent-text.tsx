import './agent-text.css';
import { lazy, type ReactNode, Suspense } from 'react';
import { ErrorBoundary } from './error-boundary';

const Markdown = lazy(async () => ({ default: (await import('./markdown')).Markdown }));

// Markdown can take quadratic time to parse. Text past these limits is shown as it was sent.
const MOST_CHARACTERS = 20_000;
const MOST_LINES = 500;
const MOST_INLINE_MARKS = 1500;
const DEEP_NESTING = /^(?:[ \t]*(?:>|[-*+][ \t]|\d+[.)][ \t])){16}/m;
const WIDE_TABLE = /^(?:[^|\r\n]*\|){24}/m;

function wouldStall(text: string): boolean {
  return (
    text.length > MOST_CHARACTERS ||
    text.split(/\r\n?|\n/).length > MOST_LINES ||
    text.split(/[*_~[\]]/).length > MOST_INLINE_MARKS ||
    DEEP_NESTING.test(text) ||
    WIDE_TABLE.test(text)
  );
}

export function AgentText({ text }: { text: string }): ReactNode {
  const plain = <p className="plain-text">{text}</p>;
  if (wouldStall(text)) return plain;
  return (
    // The words still show if the parser fails, or cannot be fetched.
    <ErrorBoundary fallback={plain}>
      <Suspense fallback={plain}>
        <Markdown text={text} />
      </Suspense>
    </ErrorBoundary>
  );
}
