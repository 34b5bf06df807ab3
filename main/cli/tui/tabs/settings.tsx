import { Box, Text } from 'ink';
import type { ReactNode } from 'react';
import { FIELDS } from '../fields';
import { shownSettings } from '../keys';
import { Row } from '../parts';
import { useScreen } from '../store';

export function SettingsTab(): ReactNode {
  const now = useScreen();
  const settings = shownSettings(now);
  return FIELDS.map(({ label, show }, index) => {
    const color = index === now.field ? 'cyan' : undefined;
    return (
      <Row key={label} name={<Text color={color}>{`${color ? '›' : ' '}${label}`}</Text>}>
        <Text color={color}> {show(settings)}</Text>
      </Row>
    );
  });
}

export function FirstRun(): ReactNode {
  return (
    <>
      <Box flexDirection="column" flexShrink={0} marginBottom={1}>
        <Text bold>Welcome to Gangway</Text>
        <Text>Agents that you pair can work in one folder, and ask you before going further.</Text>
        <Text dimColor>This is asked once. All of it can be changed later under Settings.</Text>
      </Box>
      <SettingsTab />
    </>
  );
}
