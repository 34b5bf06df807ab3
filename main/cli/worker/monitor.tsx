import type { Key } from 'node:readline';
import { Box, Text } from 'ink';
import type { ReactNode } from 'react';
import { create } from 'zustand';
import {
  type ActivityLine,
  describeMcp,
  describeQueue,
  NO_OFFICE,
  type OfficeState,
  outcomeOf,
  type TaskSummary,
} from '../../../shared/model/office';
import type { OwnerClient } from '../../../shared/owner/client';
import { clockTime } from '../describe';
import { safe } from '../tui/parts';
import { showScreen } from '../tui/terminal';

interface View {
  office: OfficeState;
  tasks: TaskSummary[];
  lines: ActivityLine[];
  /** Only the view: the work goes on. */
  paused: boolean;
  /** Lines back from the newest. */
  scroll: number;
}

const REFRESH_MS = 500;
const MOST_TASKS = 8;
// The title, four rows of state, two headings with their gaps, and the keys.
const FIXED_ROWS = 10;
const COLORS: Record<string, string> = {
  connected: 'green',
  verified: 'green',
  completed: 'green',
  working: 'cyan',
  retrying: 'yellow',
  error: 'red',
  failed: 'red',
};

const useView = create<View>(() => ({ office: NO_OFFICE, tasks: [], lines: [], paused: false, scroll: 0 }));

function Line({ name, color, children }: { name: string; color?: string; children: string }): ReactNode {
  return (
    <Text wrap="truncate">
      <Text dimColor>{name.padEnd(12)} </Text>
      <Text color={color}>{safe(children).replaceAll('\n', ' ')}</Text>
    </Text>
  );
}

function Monitor({ columns, rows }: { columns: number; rows: number }): ReactNode {
  const { office, tasks, lines, paused, scroll } = useView();
  const { worker, connection, mcp } = office;
  const room = Math.max(2, rows - 1 - FIXED_ROWS);
  const shownTasks = tasks.slice(0, Math.floor(room / 2));
  const end = lines.length - scroll;
  const shownLines = lines.slice(Math.max(0, end - room + Math.max(1, shownTasks.length)), end);
  return (
    <Box flexDirection="column" width={columns} height={rows - 1} overflow="hidden">
      <Text wrap="truncate">
        <Text bold>{worker?.name}</Text>{' '}
        <Text dimColor>{safe([worker?.runner, worker?.model].filter(Boolean).join(' · '))}</Text>
      </Text>
      <Line
        name="Office"
        color={COLORS[connection.state]}
      >{`${connection.state}  ${connection.error ?? worker?.officeUrl}`}</Line>
      <Line name="MCP" color={COLORS[mcp.state]}>
        {describeMcp(mcp)}
      </Line>
      <Line name="Tasks">{describeQueue(office.tasks)}</Line>
      <Line name="Messages">{describeQueue(office.messages)}</Line>
      <Text bold>{'\n'}Recent tasks</Text>
      {shownTasks.length === 0 && <Text dimColor>None yet.</Text>}
      {shownTasks.map((task) => (
        <Line
          key={task.id}
          name={outcomeOf(task)}
          color={COLORS[outcomeOf(task)]}
        >{`${task.title}  (${task.id})`}</Line>
      ))}
      <Text bold>
        {'\n'}Activity{paused && <Text color="yellow"> (view paused)</Text>}
      </Text>
      <Box flexDirection="column" flexGrow={1}>
        {shownLines.map(({ id, time, kind, task, text, failed }) => (
          <Line
            key={id}
            name={clockTime(time)}
            color={failed ? 'yellow' : undefined}
          >{`${task ?? kind}  ${text}`}</Line>
        ))}
      </Box>
      <Text dimColor wrap="truncate">
        Space pause · ↑↓ browse · r live · q stop the worker
      </Text>
    </Box>
  );
}

/** Shows the worker until `ended` settles. */
export async function showMonitor(owner: OwnerClient, ended: Promise<unknown>, quit: () => void): Promise<void> {
  async function refresh(): Promise<void> {
    const { office } = await owner.call('host.state');
    if (useView.getState().paused || office === useView.getState().office) return;
    const [tasks, lines] = await Promise.all([
      owner.call('office.tasks', { limit: MOST_TASKS }),
      owner.call('office.activity'),
    ]);
    useView.setState({ office, tasks, lines });
  }

  function press({ name, ctrl }: Key): void {
    const { paused, scroll, lines } = useView.getState();
    if (name === 'q' || (ctrl && name === 'c')) quit();
    else if (name === 'up')
      useView.setState({ paused: true, scroll: Math.max(0, Math.min(scroll + 1, lines.length - 1)) });
    else if (name === 'down') useView.setState({ scroll: Math.max(0, scroll - 1) });
    else if (name === 'space' || name === 'r') useView.setState({ paused: name === 'space' && !paused, scroll: 0 });
  }

  await refresh();
  // A call fails once the host has begun to close.
  const timer = setInterval(() => void refresh().catch(() => {}), REFRESH_MS);
  await showScreen(press, ended, Monitor).finally(() => clearInterval(timer));
}
