import './agent-card.css';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Agent } from '../../../shared/model/agent';
import { describeRule } from '../../../shared/model/rule';
import { makeVisible } from '../../../shared/model/text';
import { act, call, useHost } from '../../store/host';
import { clearSelection, useNavigation } from '../../store/navigation';
import { Avatar, presenceOf, useAgentName } from '../../ui/agent';
import { Button } from '../../ui/button';
import { Confirm } from '../../ui/confirm';
import { Row } from '../../ui/layout';
import { RemovableList } from '../../ui/removable-list';
import { TextForm } from '../../ui/text-form';
import { formatMoment } from '../../ui/time';
import { ModeRow } from './mode-row';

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
      <ModeRow agent={agent} name={name} />
      <FolderRows agent={agent} />
      <Row wide title="Saved rules" note="What it may do without asking.">
        {agent.rules.length === 0 && <p className="agent-card-none muted">None. “Always allow” saves one here.</p>}
        <RemovableList
          label="Saved rules"
          items={agent.rules}
          describe={({ rule }) => makeVisible(describeRule(rule))}
          onRemove={({ id }) => act('rules.remove', { agentId: agent.id, ruleId: id })}
        />
      </Row>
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
