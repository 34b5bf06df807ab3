import { cpus, hostname, totalmem } from 'node:os';
import { Box, Text } from 'ink';
import type { ReactNode } from 'react';
import type { Agent, Progress } from '../../../../shared/model/agent';
import { MODE_NAMES } from '../../../../shared/model/mode';
import { oneLine, plural } from '../../../../shared/model/text';
import { platformLabel } from '../../../os/platform';
import { codeLife, hostRows } from '../../describe';
import { Heading, Row, safe, Scroll } from '../parts';
import { useScreen } from '../store';

const BAR_CELLS = 20;
const SYSTEM = `${hostname()}, ${platformLabel()}, ${plural(cpus().length, 'core')}, ${Math.round(totalmem() / 2 ** 30)} GB`;

function ProgressBar({ progress: { percent, status } }: { progress: Progress }): ReactNode {
  const filled = Math.round((Math.max(0, Math.min(100, percent ?? 0)) / 100) * BAR_CELLS);
  return (
    <Text wrap="truncate">
      {'  '}
      {percent !== null && (
        <>
          <Text color="cyan">{'━'.repeat(filled)}</Text>
          <Text dimColor>{'─'.repeat(BAR_CELLS - filled)}</Text> {Math.round(percent)}%{' '}
        </>
      )}
      {oneLine(status ?? '', 200)}
    </Text>
  );
}

function AgentRow({ agent: { label, connectedAt, mode, progress } }: { agent: Agent }): ReactNode {
  return (
    <Box flexDirection="column" flexShrink={0}>
      <Text wrap="truncate">
        {connectedAt ? <Text color="green">●</Text> : <Text dimColor>○</Text>} {oneLine(label, 64)}
        <Text dimColor>
          {'  '}
          {connectedAt ? 'Connected' : 'Not connected'}, {MODE_NAMES[mode]}
        </Text>
      </Text>
      {progress && <ProgressBar progress={progress} />}
    </Box>
  );
}

export function StatusTab(): ReactNode {
  const { host } = useScreen();
  const { pairing, problems } = host;
  const agents = Object.values(host.agents).sort((a, b) => (b.connectedAt ?? 0) - (a.connectedAt ?? 0));
  return (
    <Scroll>
      {Object.entries(problems).map(([topic, problem]) => (
        <Box key={topic} marginBottom={1}>
          <Text color="yellow">{safe(problem)}</Text>
        </Box>
      ))}
      <Row name="Pairing code">
        {pairing.open ? (
          <>
            <Text bold inverse color="cyan">{` ${safe(pairing.code)} `}</Text>
            <Text dimColor> {codeLife(pairing)}</Text>
          </>
        ) : (
          <Text color="yellow">Closed. {pairing.reason}</Text>
        )}
      </Row>
      {hostRows({ ...host, mode: host.defaultMode }).map(([name, value]) => (
        <Row key={value} name={name}>
          {value}
        </Row>
      ))}
      <Row name="System">{SYSTEM}</Row>
      <Heading>Agents</Heading>
      {agents.length === 0 && <Text dimColor>None yet. Give one the address and the code.</Text>}
      {agents.map((agent) => (
        <AgentRow key={agent.id} agent={agent} />
      ))}
    </Scroll>
  );
}
