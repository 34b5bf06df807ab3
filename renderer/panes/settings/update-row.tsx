import { type ReactNode, useState } from 'react';
import { act, useHost } from '../../store/host';
import { Button } from '../../ui/button';
import { Row } from '../../ui/layout';

export function UpdateRow(): ReactNode {
  const update = useHost((state) => state.update);
  const [checked, setChecked] = useState(false);
  if (!update) return null;
  const { available, installing, error } = update;
  const offer = available && `Version ${available} is available. Restarting ends what agents are running.`;
  return (
    <Row title="Updates" note={error ?? offer ?? (checked ? 'Gangway is up to date.' : 'Gangway looks once a day.')}>
      {available ? (
        <Button variant="primary" disabled={installing} onClick={() => act('update.install')}>
          {installing ? 'Installing…' : 'Install and restart'}
        </Button>
      ) : (
        <Button onClick={() => act('update.check').then(setChecked)}>Check now</Button>
      )}
    </Row>
  );
}
