import { Box, type DOMElement, measureElement, Text } from 'ink';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { makeVisible } from '../../../shared/model/text';
import { screen, update, useScreen } from './store';

const NAME_WIDTH = 18;

/** Text from outside, fit for a cell grid: nothing in it can move the cursor. */
export function safe(text: string): string {
  return makeVisible(text.replaceAll('\r\n', '\n')).replaceAll('\t', '  ');
}

/** Shows as much as fits, from its start or its end, and tells the keys how far it can be scrolled. */
export function Scroll({ fromEnd = false, children }: { fromEnd?: boolean; children: ReactNode }): ReactNode {
  const frame = useRef<DOMElement>(null);
  const content = useRef<DOMElement>(null);
  const { scroll, maxScroll } = useScreen();
  useLayoutEffect(() => {
    if (!frame.current || !content.current) return;
    const hidden = Math.max(0, measureElement(content.current).height - measureElement(frame.current).height);
    if (hidden !== screen().maxScroll) update({ maxScroll: hidden });
  });
  const scrolled = Math.min(scroll, maxScroll);
  return (
    <Box ref={frame} flexGrow={1} flexBasis={0} flexDirection="column" overflowY="hidden">
      <Box ref={content} flexShrink={0} flexDirection="column" marginTop={fromEnd ? scrolled - maxScroll : -scrolled}>
        {children}
      </Box>
    </Box>
  );
}

export function Row({ name, children }: { name: ReactNode; children: ReactNode }): ReactNode {
  return (
    <Box flexShrink={0}>
      <Box width={NAME_WIDTH} flexShrink={0} paddingRight={1}>
        <Text dimColor={typeof name === 'string'} wrap="truncate">
          {name}
        </Text>
      </Box>
      <Text>{children}</Text>
    </Box>
  );
}

export function Heading({ children }: { children: string }): ReactNode {
  return (
    <Box marginTop={1} flexShrink={0}>
      <Text bold>{children}</Text>
    </Box>
  );
}

/** An agent's text, behind a bar so that no line of it can pass for one of Gangway's. */
export function Quote({ color, children }: { color?: string; children: ReactNode }): ReactNode {
  const sides = { borderTop: false, borderBottom: false, borderRight: false };
  return (
    <Box borderStyle="single" {...sides} borderColor={color} borderDimColor={!color} paddingLeft={1} flexShrink={0}>
      <Text>{children}</Text>
    </Box>
  );
}
