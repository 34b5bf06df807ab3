import { SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { EmptyState } from '../../ui/layout';

export function TerminalPane(): ReactNode {
  return (
    <EmptyState icon={SquareTerminal} title="No terminals">
      Terminals that you or an agent open appear here.
    </EmptyState>
  );
}
