import { Box, Text } from 'ink';
import type { ReactNode } from 'react';
import { oneLine } from '../../../shared/model/text';
import { VERSION } from '../../../shared/version';
import { firstOf } from './editor';
import { safe } from './parts';
import { type Editor, type Screen, useScreen } from './store';

/** How much of a long line shows on either side of the cursor. */
const AROUND_CURSOR = 200;

function hintsFor({ editor, draft, review, tab, host, ownsHost }: Screen): string[] {
  if (editor) return ['Enter done', 'Esc cancel'];
  if (draft) return ['Tab next', 'Enter change', 's save and start', 'q quit'];
  if (review) {
    const always = host.approvals.find(({ id }) => id === review.id)?.rules.length ? ['a always'] : [];
    return [...(review.armed ? ['y allow once', ...always, 'n deny'] : []), 'Esc later'];
  }
  const quit = ownsHost ? 'q quit' : 'q detach';
  if (tab === 'Chat') return ['Enter write', '←→ thread', '1-6 tabs', quit];
  if (tab === 'Settings') return ['↑↓ choose', 'Enter change', 'l LAN', '1-6 tabs', quit];
  return [
    'r new code',
    host.server.listening ? 's stop' : 's start',
    host.paused ? 'p resume' : 'p pause',
    'o panel',
    quit,
  ];
}

function Banner({ text, action }: { text: string; action: string }): ReactNode {
  return (
    <Box>
      <Text color="yellow" wrap="truncate">
        ▲ {text}
      </Text>
      <Box flexShrink={0} marginLeft={2}>
        <Text color="yellow" inverse>{` ${action} `}</Text>
      </Box>
    </Box>
  );
}

function Waiting(): ReactNode {
  const { host, review, tab, editor, draft, newVersion } = useScreen();
  const [[approval], [question]] = [host.approvals, host.questions];
  const press = (key: string): string => (editor ? `Esc, then ${key}` : key);
  const more = host.approvals.length > 1 ? ` (${host.approvals.length})` : '';
  if (review) return null;
  return (
    <>
      {approval && (
        <Banner
          text={oneLine(`${approval.agentLabel} asks to: ${approval.summary}`, 200)}
          action={press(`v view${more}`)}
        />
      )}
      {newVersion && !draft && !editor && (
        <Banner text={`Update available: ${VERSION} → ${newVersion}`} action="u quit and update   x dismiss" />
      )}
      {question && tab !== 'Chat' && (
        <Banner
          text={oneLine(`${host.threads[question.threadId]?.title} asks: ${question.body.text}`, 200)}
          action={press('2 answer')}
        />
      )}
    </>
  );
}

function Line({ editor: { label, before, after } }: { editor: Editor }): ReactNode {
  const shown = (text: string): string => safe(text).replaceAll('\n', '↵');
  const under = firstOf(after);
  return (
    <Text>
      <Text color="cyan">{label}: </Text>
      {shown(before.slice(-AROUND_CURSOR))}
      <Text inverse>{shown(under) || ' '}</Text>
      {shown(after.slice(under.length, AROUND_CURSOR))}
    </Text>
  );
}

export function Footer({ scrolls }: { scrolls: boolean }): ReactNode {
  const now = useScreen();
  const { flash, editor, scroll, maxScroll } = now;
  const sides = { borderBottom: false, borderLeft: false, borderRight: false };
  return (
    <Box flexDirection="column" flexShrink={0} borderStyle="single" borderDimColor {...sides} paddingX={1}>
      <Waiting />
      {flash && <Text color={flash.failed ? 'red' : 'green'}>{safe(flash.text)}</Text>}
      {editor && <Line editor={editor} />}
      <Box justifyContent="space-between">
        <Text wrap="truncate">
          {hintsFor(now).map((hint) => (
            <Text key={hint}>
              {hint.slice(0, hint.indexOf(' '))}
              <Text dimColor>{hint.slice(hint.indexOf(' '))}</Text>
              {'   '}
            </Text>
          ))}
        </Text>
        {scrolls && scroll < maxScroll && (
          <Box flexShrink={0}>
            <Text color={now.review ? 'yellow' : undefined}>↑↓ {maxScroll - scroll} more</Text>
          </Box>
        )}
      </Box>
    </Box>
  );
}
