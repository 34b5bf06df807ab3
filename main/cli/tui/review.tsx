import { Box, Text } from 'ink';
import { memo, type ReactNode } from 'react';
import type { Approval } from '../../../shared/model/approval';
import { approvalSections } from '../../../shared/model/approval-text';
import { oneLine } from '../../../shared/model/text';
import { Quote, safe, Scroll } from './parts';

const DIFF_COLORS: Record<string, string> = { '+': 'green', '-': 'red', '@': 'cyan' };

function Diff({ text }: { text: string }): ReactNode {
  return text.split(/^/m).map((line, index) => (
    <Text key={index} color={DIFF_COLORS[line.charAt(0)]}>
      {line}
    </Text>
  ));
}

/** Nothing is cut short here: the owner must be able to read all that a yes allows. */
export const Review = memo(function Review({ approval }: { approval: Approval }): ReactNode {
  return (
    <Scroll>
      <Text>
        <Text bold>{oneLine(approval.agentLabel, 64)}</Text> asks to: {oneLine(approval.summary, 200)}
      </Text>
      {approvalSections(approval).map(({ label, text }, index) => (
        <Box key={index} flexDirection="column" marginTop={1}>
          <Text dimColor>{label}</Text>
          <Quote>{text === approval.diff?.trimEnd() ? <Diff text={safe(text)} /> : safe(text)}</Quote>
        </Box>
      ))}
    </Scroll>
  );
});
