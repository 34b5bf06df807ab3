import './mcp-section.css';
import { RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type McpServerSummary, parsePairs, parseTarget } from '../../../shared/model/mcp';
import { oneLine, plural } from '../../../shared/model/text';
import { messageOf } from '../../../shared/rpc/errors';
import { act, call, useHost } from '../../store/host';
import { Button, IconButton } from '../../ui/button';
import { Input } from '../../ui/controls';
import { Row, Section } from '../../ui/layout';
import { Badge } from '../../ui/status';

const BLANK = { name: '', target: '', pairs: '' };

export function McpSection(): ReactNode {
  const servers = useHost((state) => state.mcpServers);
  return (
    <Section
      title="MCP servers"
      note="More tools for conversations. Each call asks first. A local server runs outside the sandbox, with your account."
    >
      <div className="card">
        {servers.map((server) => (
          <ServerRow key={server.name} server={server} />
        ))}
        <AddServer />
      </div>
    </Section>
  );
}

function ServerRow({ server: { name, target, tools, error } }: { server: McpServerSummary }): ReactNode {
  const [checking, setChecking] = useState(false);
  const state =
    checking || !(error || tools) ? 'Connecting…' : tools && !error ? plural(tools.length, 'tool') : 'Not reached';
  const title = (
    <>
      {name}
      <Badge tone={error && !checking ? 'danger' : 'neutral'}>{state}</Badge>
    </>
  );
  const note = (
    <>
      <code className="mcp-target">{oneLine(target, 300)}</code>
      {error && <span className="mcp-error">{error}</span>}
    </>
  );
  function check(): void {
    setChecking(true);
    void act('mcp.check', { name }).then(() => setChecking(false));
  }
  return (
    <Row title={title} note={note}>
      <div className="cluster">
        <IconButton icon={RefreshCw} label={`Connect to ${name} again`} disabled={checking} onClick={check} />
        <Button aria-label={`Remove ${name}`} onClick={() => act('mcp.remove', { name })}>
          Remove
        </Button>
      </div>
    </Row>
  );
}

function AddServer(): ReactNode {
  const [draft, setDraft] = useState(BLANK);
  const [adding, setAdding] = useState(false);
  const [error, setError] = useState<string | null>(null);
  const isRemote = /^\s*https?:/i.test(draft.target);
  const field = (key: keyof typeof BLANK): { value: string; onChange(event: { target: { value: string } }): void } => ({
    value: draft[key],
    onChange: ({ target }) => setDraft({ ...draft, [key]: target.value }),
  });

  async function add(): Promise<void> {
    setError(null);
    setAdding(true);
    try {
      const target = parseTarget(draft.target);
      const lines = draft.pairs.split('\n').filter((line) => line.trim());
      const server =
        'url' in target ? { ...target, headers: parsePairs(lines, ':') } : { ...target, env: parsePairs(lines, '=') };
      await call('mcp.add', { name: draft.name, server });
      setDraft(BLANK);
    } catch (failure) {
      setError(messageOf(failure));
    }
    setAdding(false);
  }

  return (
    <form
      className="mcp-form text-form"
      aria-label="Add an MCP server"
      onSubmit={(event) => {
        event.preventDefault();
        void add();
      }}
    >
      <Input aria-label="Name" placeholder="Name" {...field('name')} />
      <Input aria-label="Command or address" placeholder="A command, or an https:// address" {...field('target')} />
      <div className="cluster">
        <textarea
          className="input"
          rows={1}
          spellCheck={false}
          aria-label={isRemote ? 'Headers' : 'Variables'}
          placeholder={`${isRemote ? 'Name: value' : 'NAME=value'}, one on each line (optional)`}
          {...field('pairs')}
        />
        <Button type="submit" disabled={adding || !draft.name.trim() || !draft.target.trim()}>
          Add server
        </Button>
      </div>
      {error && <p role="alert">{error}</p>}
    </form>
  );
}
