import { Text } from 'ink';
import type { ReactNode } from 'react';
import type { Decision, LogRow } from '../../../../shared/model/log';
import { oneLine } from '../../../../shared/model/text';
import { clockTime } from '../../describe';
import { Scroll } from '../parts';
import { useScreen } from '../store';

const COLORS: Record<Decision, string | undefined> = {
  allowed: undefined,
  rule: 'cyan',
  approved: 'green',
  waiting: 'yellow',
  expired: 'yellow',
  invalid: 'yellow',
  denied: 'red',
  refused: 'red',
};

function Line({ row: { time, decision, status, agentLabel, summary } }: { row: LogRow }): ReactNode {
  const failed = status === 'error' && ['allowed', 'rule', 'approved'].includes(decision);
  return (
    <Text wrap="truncate">
      <Text dimColor>{clockTime(time)}</Text>
      <Text color={failed ? 'red' : COLORS[decision]}>{`  ${(failed ? 'failed' : decision).padEnd(10)}`}</Text>
      <Text bold>{oneLine(agentLabel, 14).padEnd(14)}</Text> {oneLine(summary, 300)}
    </Text>
  );
}

export function LogsTab(): ReactNode {
  const { log } = useScreen();
  return (
    <Scroll fromEnd>
      {log.length === 0 && <Text dimColor>Every call that an agent makes will appear here.</Text>}
      {log.map((row) => (
        <Line key={row.id} row={row} />
      ))}
    </Scroll>
  );
}
