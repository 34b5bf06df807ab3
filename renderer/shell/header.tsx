import './header.css';
import { Folder, Pause, Play, Shield, ShieldOff } from 'lucide-react';
import { Popover } from 'radix-ui';
import type { ReactNode } from 'react';
import { act, useConnection, useHost } from '../store/host';
import { navigate } from '../store/navigation';
import { Button } from '../ui/button';
import { Dot } from '../ui/status';

const REACHES = {
  loopback: { mark: '', words: 'Only agents on this computer can connect.' },
  lan: { mark: 'LAN, ', words: 'Agents on your network can connect.' },
  internet: { mark: 'internet, ', words: 'Agents anywhere can connect, through your tunnel.' },
};

export function Header({ title }: { title: string }): ReactNode {
  const workspace = useHost((state) => state.workspace);
  const sandbox = useHost((state) => state.sandbox);
  const paused = useHost((state) => state.paused);
  return (
    <header className="header">
      <h1 className="grow">{title}</h1>
      <div className="header-facts">
        <ServerFact />
        <Fact icon={<Folder />} topic="Workspace" text={workspace.split(/[\\/]/).findLast(Boolean) ?? workspace}>
          <code>{workspace}</code>
          <Popover.Close asChild>
            <Button onClick={() => navigate({ pane: 'settings' })}>Change in Settings</Button>
          </Popover.Close>
        </Fact>
        {sandbox.on !== null && (
          <Fact
            icon={sandbox.on ? <Shield /> : <ShieldOff />}
            topic="Sandbox"
            text={sandbox.on ? 'Sandbox on' : 'No sandbox'}
          >
            <p>{sandbox.detail}</p>
          </Fact>
        )}
      </div>
      <Button
        icon={paused ? Play : Pause}
        variant={paused ? 'primary' : 'default'}
        aria-label={paused ? 'Resume all agents' : 'Pause all agents'}
        onClick={() => act('agents.pause', { paused: !paused })}
      >
        {paused ? 'Resume' : 'Pause'}
      </Button>
    </header>
  );
}

function ServerFact(): ReactNode {
  const { listening, lan, port, error } = useHost((state) => state.server);
  const publicUrl = useHost((state) => state.publicUrl);
  const lost = useConnection(({ status }) => status === 'lost');
  if (lost) {
    return (
      <Fact icon={<Dot tone="danger" />} topic="Server" text="Unreachable">
        <p>This window has lost its connection to Gangway.</p>
      </Fact>
    );
  }
  const reach = REACHES[publicUrl ? 'internet' : lan ? 'lan' : 'loopback'];
  return (
    <Fact
      icon={<Dot tone={listening ? 'success' : 'neutral'} />}
      topic="Server"
      text={listening ? `Listening on ${reach.mark}${port}` : 'Stopped'}
    >
      <p>{listening ? reach.words : (error ?? 'No agent can connect.')}</p>
      <Popover.Close asChild>
        <Button onClick={() => act(listening ? 'server.stop' : 'server.start')}>
          {listening ? 'Stop server' : 'Start server'}
        </Button>
      </Popover.Close>
    </Fact>
  );
}

interface FactProps {
  icon: ReactNode;
  topic: string;
  text: string;
  children: ReactNode;
}

/** A few words in the header, which open to say more. */
function Fact({ icon, topic, text, children }: FactProps): ReactNode {
  return (
    <Popover.Root>
      <Popover.Trigger className="header-fact" aria-label={`${topic}: ${text}`}>
        {icon}
        <span className="truncate">{text}</span>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content className="header-popover" aria-label={topic} sideOffset={6} collisionPadding={12}>
          <h2>{topic}</h2>
          {children}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
