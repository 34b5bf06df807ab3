import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { useHost } from '../../store/host';
import { ApprovalCard } from '../../ui/approval-card';
import { ConnectAgentButton, EmptyState, Page, Section } from '../../ui/layout';
import { AgentCard } from './agent-card';

export function PermissionsPane(): ReactNode {
  const approvals = useHost((state) => state.approvals);
  const agents = Object.values(useHost((state) => state.agents)).sort((a, b) => b.pairedAt - a.pairedAt);

  if (agents.length === 0 && approvals.length === 0) {
    return (
      <EmptyState icon={ShieldCheck} title="No agents are paired" action={<ConnectAgentButton />}>
        Requests that need your yes appear here, with each agent’s mode, folders and saved rules.
      </EmptyState>
    );
  }
  return (
    <Page>
      {approvals.length > 0 && (
        <Section title="Waiting approvals">
          {approvals.map((approval, index) => (
            <div key={approval.id} className="card">
              <ApprovalCard approval={approval} position={index} />
            </div>
          ))}
        </Section>
      )}
      <Section
        title="Paired agents"
        note="What you grant follows an agent’s token, not its name. Narrowing or revoking an agent replaces the pairing code."
      >
        {agents.map((agent) => (
          <AgentCard key={agent.id} agent={agent} />
        ))}
      </Section>
    </Page>
  );
}
