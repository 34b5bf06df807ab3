import './enrol.css';
import { type ReactNode, useState } from 'react';
import { MAX_DEVICE_NAME } from '../../shared/model/remote';
import { messageOf } from '../../shared/rpc/errors';
import { stayConnected } from '../store/host';
import { scannedInvite, signIn } from '../transport/browser';
import { Button } from '../ui/button';
import { Input } from '../ui/controls';
import logo from '../ui/logo.svg';

/** What a device sees until it is enrolled. Opening a link spends nothing, since scanners and chat apps do that too. */
export function Enrol(): ReactNode {
  const [name, setName] = useState(() => /iPhone|iPad|Android|Mac|Windows|Linux/.exec(deviceHint())?.[0] ?? '');
  const [scanned, setScanned] = useState(scannedInvite);
  const [typed, setTyped] = useState('');
  const [error, setError] = useState<string | null>(null);
  const [busy, setBusy] = useState(false);

  async function submit(): Promise<void> {
    setBusy(true);
    try {
      const refusal = await signIn(scanned ?? typed, name);
      if (!refusal) return void stayConnected();
      setError(refusal);
      setScanned(null);
    } catch (failure) {
      setError(`Gangway cannot be reached (${messageOf(failure)}). Try again.`);
    }
    setBusy(false);
  }

  return (
    <form
      className="enrol"
      onSubmit={(event) => {
        event.preventDefault();
        void submit();
      }}
    >
      <div className="enrol-welcome">
        <img src={logo} alt="" width={48} height={48} />
        <h2>Enrol this device</h2>
        <p className="muted">
          {scanned
            ? 'It will be able to approve, chat and use terminals on your computer until you revoke it.'
            : 'On your computer, open Settings, choose Enrol a device, and scan the QR code. Or type an invite code.'}
        </p>
      </div>
      <label htmlFor="device-name">
        Device name
        <Input
          id="device-name"
          required
          maxLength={MAX_DEVICE_NAME}
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
      </label>
      {!scanned && (
        <label htmlFor="invite-code">
          Invite code
          <Input
            id="invite-code"
            required
            type="password"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        </label>
      )}
      {error && <p role="alert">{error}</p>}
      <Button type="submit" variant="primary" disabled={busy}>
        Enrol
      </Button>
    </form>
  );
}

/** Android says that it is Linux first. */
function deviceHint(): string {
  return navigator.userAgent.replace(/Linux; (?=Android)/, '');
}
