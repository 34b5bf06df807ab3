import './remote-sections.css';
import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import { publicUrlSchema, TUNNEL_MAKERS, TUNNEL_PROGRAMS } from '../../../shared/model/remote';
import { call, useHost } from '../../store/host';
import { reportError } from '../../store/toasts';
import { openExternal } from '../../transport/desktop';
import { Button, CopyButton } from '../../ui/button';
import { Select, Switch } from '../../ui/controls';
import { Row, Section } from '../../ui/layout';
import { Badge } from '../../ui/status';
import { TextForm } from '../../ui/text-form';
import { Setting } from './setting';

const PROGRAMS = [
  { value: 'auto' as const, name: 'Any installed' },
  ...TUNNEL_PROGRAMS.map((value) => ({ value, name: TUNNEL_MAKERS[value].name })),
];

export function TunnelSection(): ReactNode {
  const on = useHost(({ settings }) => settings.tunnel);
  return (
    <Section title="Internet">
      <div className="card">
        <Setting
          name="tunnel"
          title="Tunnel"
          note="Agents in the cloud can pair at a public address. The tunnel’s provider carries their traffic."
        >
          {(control) => <Switch {...control} />}
        </Setting>
        {on && <TunnelStatus />}
        <Setting
          name="tunnelProgram"
          title="Tunnel program"
          note="cloudflared needs no account, but its address changes at each start."
        >
          {(control) => <Select {...control} options={PROGRAMS} />}
        </Setting>
        {!on && (
          <Setting wide name="publicUrl" title="Your own tunnel" note="The address of one that you run yourself.">
            {({ label, value }) => (
              <TextForm label={label} value={value ?? ''} placeholder="https://" onSubmit={savePublicUrl} />
            )}
          </Setting>
        )}
      </div>
    </Section>
  );
}

export function Address({ url }: { url: string }): ReactNode {
  return (
    <div className="cluster remote-value">
      <code>{url}</code>
      <CopyButton iconOnly text={url} label={`Copy ${url}`} />
    </div>
  );
}

function TunnelStatus(): ReactNode {
  const { status, program, detail } = useHost((state) => state.tunnel);
  const url = useHost((state) => state.publicUrl);
  const choice = useHost(({ settings }) => settings.tunnelProgram);
  const name = program ? TUNNEL_MAKERS[program].name : 'The tunnel';

  if (status === 'missing') {
    return (
      <Row wide title="Nothing to run it with" note="Install a tunnel program. It starts as soon as it is there.">
        <div className="cluster">
          {(choice === 'auto' ? TUNNEL_PROGRAMS : [choice]).map((wanted) => (
            <Button
              key={wanted}
              icon={ExternalLink}
              onClick={() => openExternal(TUNNEL_MAKERS[wanted].download).catch(reportError)}
            >
              {TUNNEL_MAKERS[wanted].name}
            </Button>
          ))}
        </div>
      </Row>
    );
  }
  if (status === 'on' && url) {
    return (
      <Row wide title="Public address" note={`Through ${name}.`}>
        <Address url={url} />
      </Row>
    );
  }
  return (
    <Row title="Public address" note={detail ?? `${name} is starting.`}>
      {status === 'retrying' ? <Badge tone="warn">Trying again</Badge> : <Badge>Starting</Badge>}
    </Row>
  );
}

async function savePublicUrl(text: string): Promise<void> {
  const parsed = text ? publicUrlSchema.safeParse(text) : null;
  if (parsed?.error) throw new Error(parsed.error.issues[0]?.message);
  await call('settings.update', { publicUrl: parsed?.data ?? null });
}
