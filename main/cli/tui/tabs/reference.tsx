import { Box, Text } from 'ink';
import { Fragment, type ReactNode } from 'react';
import { plural } from '../../../../shared/model/text';
import { Heading, Row, Scroll } from '../parts';
import { useScreen } from '../store';

const KEYS = [
  ['1 to 6', 'Switch tabs'],
  ['↑ ↓ PgUp PgDn', 'Scroll'],
  ['v', 'View the approval that has waited longest; then y, a or n'],
  ['r', 'Replace the pairing code'],
  ['s', 'Stop or start listening for agents'],
  ['p', 'Pause or resume all agents'],
  ['o', 'Show a link to the web panel: terminals, undo, each agent’s rights'],
  ['l', 'In Settings, let the local network in or shut it out'],
  ['← → Enter', 'In Chat, choose a thread, and write or answer'],
  ['u, x', 'Install or dismiss an update, when one is offered'],
  ['q or Ctrl-C', 'Quit. A host that was started elsewhere keeps running'],
] as const;

export function ToolsTab(): ReactNode {
  const { tools } = useScreen();
  const familyOf = (name: string): string => name.slice(0, name.indexOf('.'));
  const families = [...new Set(tools.map(({ name }) => familyOf(name)))];
  return (
    <Scroll>
      <Text dimColor>A paired agent can call {plural(tools.length, 'method')}, besides ping and auth.</Text>
      {families.map((family) => (
        <Fragment key={family}>
          <Heading>{family}</Heading>
          {tools
            .filter(({ name }) => familyOf(name) === family)
            .map(({ name, description }) => (
              <Box key={name}>
                <Box width={21} flexShrink={0}>
                  <Text color="cyan">{name}</Text>
                </Box>
                <Text>{description}</Text>
              </Box>
            ))}
        </Fragment>
      ))}
    </Scroll>
  );
}

export function HelpTab(): ReactNode {
  const { server } = useScreen().host;
  return (
    <Scroll>
      <Text bold>Keys</Text>
      {KEYS.map(([keys, meaning]) => (
        <Row key={keys} name={<Text color="cyan">{keys}</Text>}>
          {meaning}
        </Row>
      ))}
      <Heading>Connecting an agent</Heading>
      <Text>It opens a WebSocket to ws://127.0.0.1:{server.port}/ and sends the code under Status:</Text>
      <Text color="cyan">{'{"jsonrpc":"2.0","id":1,"method":"auth","params":{"code":"123456"}}'}</Text>
      <Text>After that, rpc.discover describes every method.</Text>
      <Heading>From another terminal</Heading>
      <Text>gangway code, status, open and stop reach this host. gangway --help lists the rest.</Text>
    </Scroll>
  );
}
