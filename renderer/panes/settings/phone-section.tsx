import './remote-sections.css';
import { type ReactNode, useState } from 'react';
import { messageOf } from '../../../shared/rpc/errors';
import { act, call, useHost } from '../../store/host';
import { Button } from '../../ui/button';
import { Input, Segmented, Switch } from '../../ui/controls';
import { Row, Section } from '../../ui/layout';
import { Badge } from '../../ui/status';
import { TextForm } from '../../ui/text-form';
import { DeviceRows } from './device-rows';
import { Setting } from './setting';
import { portIn } from './setting-sections';
import { Address } from './tunnel-section';

const ROUTES = [
  { value: 'network', name: 'Your network' },
  { value: 'tunnel', name: 'The tunnel' },
] as const;

export function PhoneSection(): ReactNode {
  const on = useHost(({ settings }) => settings.phone);
  const route = useHost(({ settings }) => settings.phoneRoute);
  const { urls, error } = useHost((state) => state.phone);
  return (
    <Section title="Phone">
      <div className="card">
        <Setting name="phone" title="Phone access" note="Devices that you enrol can open this panel, over TLS.">
          {(control) => <Switch {...control} />}
        </Setting>
        {on && (
          <Setting name="phoneRoute" title="Reach it through">
            {(control) => <Segmented {...control} options={ROUTES} />}
          </Setting>
        )}
        {on && route === 'network' && (
          <>
            <Setting name="phonePort" title="Phone port">
              {({ label, value }) => (
                <div className="setting-port">
                  <TextForm label={label} value={String(value)} onSubmit={savePhonePort} />
                </div>
              )}
            </Setting>
            <CertificateRow />
          </>
        )}
        {error && (
          <Row title="Panel address" note={error}>
            <Badge tone="warn">Needs you</Badge>
          </Row>
        )}
        {!error && urls[0] && (
          <Row wide title="Panel address">
            <Address url={urls[0]} />
          </Row>
        )}
        <DeviceRows />
      </div>
    </Section>
  );
}

function CertificateRow(): ReactNode {
  const own = useHost(({ settings }) => settings.phoneCertificate);
  const fingerprint = useHost(({ phone }) => phone.fingerprint);
  const [editing, setEditing] = useState(false);
  const generated = 'Made by Gangway, so a browser warns of it. Go on only if it shows this SHA-256 fingerprint.';

  if (editing) {
    return (
      <Row wide title="Certificate" note="Two PEM files, such as those that “tailscale cert” writes.">
        <CertificateForm onDone={() => setEditing(false)} />
      </Row>
    );
  }
  return (
    <Row wide title="Certificate" note={own ? own.cert : generated}>
      {fingerprint && <code className="remote-fingerprint">{fingerprint}</code>}
      {own ? (
        <Button onClick={() => act('settings.update', { phoneCertificate: null })}>Use a generated one</Button>
      ) : (
        <Button onClick={() => setEditing(true)}>Use your own</Button>
      )}
    </Row>
  );
}

function CertificateForm({ onDone }: { onDone(): void }): ReactNode {
  const [cert, setCert] = useState('');
  const [key, setKey] = useState('');
  const [error, setError] = useState<string | null>(null);
  return (
    <form
      className="remote-form"
      onSubmit={(event) => {
        event.preventDefault();
        call('settings.update', { phoneCertificate: { cert: cert.trim(), key: key.trim() } }).then(
          onDone,
          (failure: unknown) => setError(messageOf(failure)),
        );
      }}
    >
      <Input
        required
        aria-label="Certificate file"
        placeholder="Path of the certificate"
        value={cert}
        onChange={({ target }) => setCert(target.value)}
      />
      <Input
        required
        aria-label="Key file"
        placeholder="Path of its private key"
        value={key}
        onChange={({ target }) => setKey(target.value)}
      />
      {error && <p role="alert">{error}</p>}
      <div className="cluster">
        <Button onClick={onDone}>Cancel</Button>
        <Button type="submit" variant="primary">
          Save
        </Button>
      </div>
    </form>
  );
}

async function savePhonePort(text: string): Promise<void> {
  await call('settings.update', { phonePort: portIn(text) });
}
