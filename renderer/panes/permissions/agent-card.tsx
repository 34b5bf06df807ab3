import './agent-card.css';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { type Agent, PAIRED_AGAIN } from '../../../shared/model/agent';
import { makeVisible } from '../../../shared/model/text';
import { act, call, useHost } from '../../store/host';
import { clearSelection, useNavigation } from '../../store/navigation';
import { Avatar, presenceOf, useAgentName } from '../../ui/agent';
import { Button } from '../../ui/button';
import { Confirm } from '../../ui/confirm';
import { Row } from '../../ui/layout';
import { RemovableList } from '../../ui/removable-list';
import { Badge } from '../../ui/status';
import { TextForm } from '../../ui/text-form';
import { formatMoment } from '../../ui/time';
import { AbilityLists } from './abilities';
import { ModeRow } from './mode-row';
import { RuleRows } from './rule-rows';

export function AgentCard({ agent }: { agent: Agent }): ReactNode {
  const name = useAgentName(agent.id, agent.label);
  const card = useRef<HTMLElement>(null);
  const sought = useNavigation(({ selected }) => selected.permissions === agent.id);
  useEffect(() => {
    if (!sought) return;
    card.current?.scrollIntoView({ block: 'nearest' });
    clearSelection('permissions');
  }, [sought]);

  return (
    <article ref={card} className="card agent-card" aria-label={name}>
      <div className="agent-card-head">
        <Avatar id={agent.id} label={agent.label} />
        <div className="grow">
          <h3 className="truncate">{name}</h3>
          <p className="muted">
            {presenceOf(agent)} · paired {formatMoment(agent.pairedAt)}
          </p>
        </div>
        <RevokeButton agentId={agent.id} name={name} />
      </div>
      {agent.pairedAgain && (
        <Row title={<Badge tone="warn">Paired again</Badge>} note={PAIRED_AGAIN}>
          <Button onClick={() => act('agents.extend', { agentId: agent.id })}>Give it the same</Button>
        </Row>
      )}
      <ModeRow agent={agent} name={name} />
      <AbilityLists mode={agent.mode} />
      <FolderRows agent={agent} />
      <RuleRows agentId={agent.id} rules={agent.rules} />
    </article>
  );
}

function FolderRows({ agent: { id: agentId, workspace, folders } }: { agent: Agent }): ReactNode {
  const shared = useHost((state) => state.workspace);
  return (
    <>
      <Row wide title="Workspace" note="Leave it empty to use the shared one.">
        <TextForm
          folder
          label="Workspace"
          value={workspace ?? ''}
          placeholder={shared}
          onSubmit={(chosen) => call('agents.setFolders', { agentId, workspace: chosen || null, folders })}
        />
      </Row>
      <Row wide title="More folders" note="It can use these as it does its workspace.">
        <RemovableList
          label="More folders"
          items={folders}
          describe={makeVisible}
          onRemove={(gone) =>
            act('agents.setFolders', { agentId, workspace, folders: folders.filter((kept) => kept !== gone) })
          }
        />
        <TextForm
          folder
          label="Folder to add"
          value=""
          placeholder="Path of a folder"
          action="Add"
          onSubmit={(added) =>
            call('agents.setFolders', { agentId, workspace, folders: [...new Set([...folders, added])] })
          }
        />
      </Row>
    </>
  );
}

function RevokeButton({ agentId, name }: { agentId: string; name: string }): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button onClick={() => setAsking(true)}>Revoke</Button>
      {asking && (
        <Confirm
          danger
          title={`Revoke ${name}?`}
          description="It is disconnected at once, and its token and saved rules stop working. So does the current pairing code. Its chat and log are kept."
          action="Revoke"
          onConfirm={() => act('agents.revoke', { agentId })}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
