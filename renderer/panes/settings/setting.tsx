import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Settings } from '../../../shared/model/settings';
import { act, useHost } from '../../store/host';
import { Row } from '../../ui/layout';
import { Badge } from '../../ui/status';

interface Control<Value> {
  label: string;
  value: Value;
  disabled: boolean;
  onChange(value: Value): void;
}

interface SettingProps<Name extends keyof Settings> {
  name: Name;
  title: string;
  note?: string;
  wide?: boolean;
  children(control: Control<Settings[Name]>): ReactNode;
}

/** A row whose control is bound to one setting. */
export function Setting<Name extends keyof Settings>({
  name,
  title,
  note,
  wide,
  children,
}: SettingProps<Name>): ReactNode {
  const value = useHost(({ settings }) => settings[name]);
  const locked = useHost(({ lockedSettings }) => lockedSettings.includes(name));
  const heading = (
    <>
      {title}
      {locked && (
        <Badge>
          <Lock />
          Set by a flag for this run
        </Badge>
      )}
    </>
  );
  return (
    <Row title={heading} note={note} wide={wide}>
      {children({
        label: title,
        value,
        disabled: locked,
        onChange: (changed) => act('settings.update', { [name]: changed }),
      })}
    </Row>
  );
}
