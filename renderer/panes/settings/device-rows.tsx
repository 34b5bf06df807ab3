import { QrCode as QrIcon } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { type Device, inviteLink } from '../../../shared/model/remote';
import type { OwnerResult } from '../../../shared/owner/api';
import { act, call, useHost } from '../../store/host';
import { reportError } from '../../store/toasts';
import { Button, CopyButton } from '../../ui/button';
import { Confirm } from '../../ui/confirm';
import { Select } from '../../ui/controls';
import { Row } from '../../ui/layout';
import { QrCode } from '../../ui/qr-code';
import { Badge } from '../../ui/status';
import { formatMoment, TimeLeft } from '../../ui/time';

type Invite = OwnerResult<'phone.invite'>;

export function DeviceRows(): ReactNode {
  const devices = useHost((state) => state.devices);
  const url = useHost(({ phone }) => phone.urls[0]);
  return (
    <>
      {/* An invite is over once a device has come or gone, or the address has changed. */}
      {url && <Enrolment key={`${url} ${devices.length}`} />}
      {devices.map((device) => (
        <DeviceRow key={device.id} device={device} />
      ))}
    </>
  );
}

function Enrolment(): ReactNode {
  const [invite, setInvite] = useState<Invite | null>(null);
  useEffect(() => {
    if (!invite) return;
    const expiry = setTimeout(() => setInvite(null), invite.expiresAt - Date.now());
    return () => clearTimeout(expiry);
  }, [invite]);

  return (
    <>
      <Row title="Devices" note="Each can do all that you can here, until you revoke it.">
        {invite ? (
          <Button onClick={() => act('phone.withdrawInvite').then((done) => done && setInvite(null))}>Cancel</Button>
        ) : (
          <Button variant="primary" icon={QrIcon} onClick={() => call('phone.invite').then(setInvite, reportError)}>
            Enrol a device
          </Button>
        )}
      </Row>
      {invite && <InviteCard {...invite} />}
    </>
  );
}

function InviteCard({ invite, urls, expiresAt }: Invite): ReactNode {
  const [url, setUrl] = useState(urls[0] ?? '');
  const link = inviteLink(url, invite);
  const hosts = urls.map((value) => ({ value, name: new URL(value).host }));
  return (
    <div className="remote-invite" ref={reveal}>
      <QrCode text={link} title="QR code that enrols one device" />
      <div>
        <h3>Scan this with your phone’s camera</h3>
        <p className="muted">
          It works once, for the next <TimeLeft until={expiresAt} />. Show it to nobody else.
        </p>
        <div className="cluster">
          {urls.length > 1 && <Select label="Address" value={url} options={hosts} onChange={setUrl} />}
          <CopyButton text={link} label="Copy link" />
        </div>
      </div>
    </div>
  );
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

function DeviceRow({ device: { id, name, connected, seenAt, tunnelUrl } }: { device: Device }): ReactNode {
  const [confirming, setConfirming] = useState(false);
  const title = (
    <>
      {name}
      {connected && <Badge tone="success">Connected</Badge>}
    </>
  );
  const route = tunnelUrl ? `At ${new URL(tunnelUrl).host}` : 'On your network';
  return (
    <Row title={title} note={connected ? route : `${route}, last seen ${formatMoment(seenAt)}`}>
      <Button aria-label={`Revoke ${name}`} onClick={() => setConfirming(true)}>
        Revoke
      </Button>
      {confirming && (
        <Confirm
          danger
          title={`Revoke ${name}?`}
          description="It is disconnected at once, and needs a new invite to come back."
          action="Revoke"
          onConfirm={() => void act('devices.revoke', { id })}
          onClose={() => setConfirming(false)}
        />
      )}
    </Row>
  );
}
