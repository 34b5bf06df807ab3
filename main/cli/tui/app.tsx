import { Box, Text } from 'ink';
import type { ReactNode } from 'react';
import type { OwnerState } from '../../../shared/owner/state';
import { Footer } from './footer';
import { Review } from './review';
import { type Tab, TABS, useScreen } from './store';
import { ChatTab } from './tabs/chat';
import { LogsTab } from './tabs/logs';
import { HelpTab, ToolsTab } from './tabs/reference';
import { FirstRun, SettingsTab } from './tabs/settings';
import { StatusTab } from './tabs/status';

const VIEWS: Record<Tab, () => ReactNode> = {
  Status: StatusTab,
  Chat: ChatTab,
  Logs: LogsTab,
  Tools: ToolsTab,
  Settings: SettingsTab,
  Help: HelpTab,
};

/** Below this, only the open tab is named. */
const WIDE = 76;

function serverLook({ server, paused, publicUrl }: OwnerState): [text: string, color: string] {
  if (!server.listening) return ['○ Stopped', 'red'];
  if (paused) return ['◐ Paused', 'yellow'];
  return [publicUrl ? '● Public' : server.lan ? '● On the LAN' : '● Listening', 'green'];
}

function Header({ columns }: { columns: number }): ReactNode {
  const { host, tab, review } = useScreen();
  const unread = Object.values(host.threads).reduce((sum, thread) => sum + thread.unread, 0);
  const [state, color] = serverLook(host);
  return (
    <Box flexShrink={0} justifyContent="space-between" paddingX={1}>
      <Text wrap="truncate">
        {TABS.map((name, index) => {
          const open = name === tab && !review;
          return (
            <Text key={name} inverse={open} bold={open}>
              {` ${index + 1}${open || columns >= WIDE ? ` ${name}` : ''}`}
              {name === 'Chat' && unread > 0 && <Text color="yellow">{` (${unread})`}</Text>}{' '}
            </Text>
          );
        })}
      </Text>
      <Box flexShrink={0}>
        <Text color={color}>{state}</Text>
      </Box>
    </Box>
  );
}

export function App({ columns, rows }: { columns: number; rows: number }): ReactNode {
  const { host, draft, review, tab } = useScreen();
  const approval = host.approvals.find(({ id }) => id === review?.id);
  const View = draft ? FirstRun : VIEWS[tab];
  return (
    // One row short: ink redraws a full screen by clearing it, which flickers.
    <Box flexDirection="column" width={columns} height={Math.max(1, rows - 1)} overflow="hidden">
      {!draft && <Header columns={columns} />}
      <Box flexDirection="column" flexGrow={1} flexBasis={0} overflowY="hidden" paddingX={2} marginTop={1}>
        {approval ? <Review approval={approval} /> : <View key={`${columns}x${rows}`} />}
      </Box>
      <Footer scrolls={Boolean(approval) || (!draft && tab !== 'Settings')} />
    </Box>
  );
}
