import type { ReactNode } from 'react';
import { useHost } from '../../store/host';
import { ApprovalCard } from '../../ui/approval-card';
import { ConnectAgentButton, Page, Row, Section } from '../../ui/layout';
import { Badge } from '../../ui/status';
import { AgentCard } from './agent-card';
import { RuleRows } from './rule-rows';
import { ServersSection } from './servers-section';
import { VariablesRow } from './variables-row';

export function PermissionsPane(): ReactNode {
  const approvals = useHost((state) => state.approvals);
  const agents = Object.values(useHost((state) => state.agents)).sort((a, b) => b.pairedAt - a.pairedAt);
  const ownRules = useHost((state) => state.ownRules);
  const sandbox = useHost((state) => state.sandbox);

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
      <ServersSection />
      <Section
        title="Paired agents"
        note="What you grant follows an agent’s token, not its name. Narrowing or revoking an agent replaces the pairing code."
      >
        {agents.length === 0 && (
          <div className="card">
            <Row title="No agents are paired" note="Each one appears here with its mode, folders, hosts and rules.">
              <ConnectAgentButton />
            </Row>
          </div>
        )}
        {agents.map((agent) => (
          <AgentCard key={agent.id} agent={agent} />
        ))}
      </Section>
      <Section
        title="Gangway’s own agents"
        note="Conversations in Chat and on the command line share these. Each conversation has its own mode."
      >
        <div className="card">
          <RuleRows agentId={null} rules={ownRules} />
        </div>
      </Section>
      <Section title="All agents">
        <div className="card">
          <Row title="Sandbox" note={sandbox.detail}>
            {sandbox.on !== null && <Badge tone={sandbox.on ? 'success' : 'warn'}>{sandbox.on ? 'On' : 'Off'}</Badge>}
          </Row>
          <VariablesRow />
        </div>
      </Section>
    </Page>
  );
}
