import { Box, Text } from 'ink';
import { memo, type ReactNode } from 'react';
import type { ChatBody, ChatEntry, Level, QuestionBody } from '../../../../shared/model/chat';
import { clip, oneLine } from '../../../../shared/model/text';
import { clockTime } from '../../describe';
import { threadsOf } from '../chat';
import { Quote, safe, Scroll } from '../parts';
import { useScreen } from '../store';

/** Longer text would slow every frame. The panel shows all of it. */
const MAX_ENTRY_LENGTH = 8000;
const LEVEL_COLORS: Record<Level, string | undefined> = {
  info: undefined,
  success: 'green',
  warn: 'yellow',
  error: 'red',
};

interface Look {
  note?: string;
  text: string;
  color?: string;
}

function questionLook({ text, status, response, defaultResponse }: QuestionBody): Look {
  if (status === 'answered') return { note: `asked, and you said “${oneLine(response ?? '', 60)}”`, text };
  if (status !== 'waiting') return { note: 'asked, and no longer waits', text };
  const fallback = defaultResponse === null ? '' : ` (Enter alone says “${oneLine(defaultResponse, 200)}”)`;
  return { note: `asks${fallback}`, text, color: 'yellow' };
}

function lookOf(body: ChatBody): Look {
  switch (body.kind) {
    case 'message':
      return { note: body.level === 'info' ? undefined : body.level, text: body.text, color: LEVEL_COLORS[body.level] };
    case 'question':
      return questionLook(body);
    case 'owner':
      return { note: body.received ? undefined : 'not yet read', text: body.text, color: 'cyan' };
    case 'notification':
    case 'notice':
      return { note: oneLine(body.title, 120), text: body.text };
    case 'answer':
      return { text: body.text };
    case 'tool':
      return { note: `${oneLine(body.tool, 60)}, ${body.status}`, text: body.title };
    case 'todos':
      return {
        text: body.todos.map((todo) => `[${todo.status === 'completed' ? 'x' : ' '}] ${todo.content}`).join('\n'),
      };
    case 'turn-end':
      return { note: body.outcome === 'natural' ? 'finished' : 'stopped', text: body.error ?? '', color: 'red' };
  }
}

const Entry = memo(function Entry({ entry: { body, time }, title }: { entry: ChatEntry; title: string }): ReactNode {
  const { note, text, color } = lookOf(body);
  return (
    <Box flexDirection="column" flexShrink={0} marginTop={1}>
      <Text>
        <Text bold>{body.kind === 'owner' ? 'You' : oneLine(title, 64)}</Text>
        <Text dimColor>
          {note && ` ${note}`} {clockTime(time)}
        </Text>
      </Text>
      {text !== '' && <Quote color={color}>{safe(clip(text, MAX_ENTRY_LENGTH))}</Quote>}
    </Box>
  );
});

export function ChatTab(): ReactNode {
  const { host, threadId, entries } = useScreen();
  const threads = threadsOf(host);
  const position = threads.findIndex(({ id }) => id === threadId);
  const thread = threads[position];
  if (!thread) return <Text dimColor>What agents say and ask will appear here. Pair one with the code under 1.</Text>;
  const unread = threads.filter((other) => other !== thread && other.unread > 0).length;
  return (
    <>
      <Box flexShrink={0}>
        <Text wrap="truncate">
          <Text bold color="cyan">
            {oneLine(thread.title, 64)}
          </Text>
          {threads.length > 1 && <Text dimColor>{`  ${position + 1} of ${threads.length}`}</Text>}
          {unread > 0 && <Text color="yellow">{`  ${unread} more with news`}</Text>}
        </Text>
      </Box>
      <Scroll fromEnd>
        {entries.length === 0 && <Text dimColor>Nothing has been said yet. Press Enter to write first.</Text>}
        {entries.map((entry) => (
          <Entry key={entry.id} entry={entry} title={thread.title} />
        ))}
      </Scroll>
    </>
  );
}
