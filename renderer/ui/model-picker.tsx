import { type ReactNode, useState } from 'react';
import { type KeyStatus, parseModel, PROVIDER_IDS, PROVIDERS } from '../../shared/model/provider';
import { call } from '../store/host';
import { reportError } from '../store/toasts';
import { Confirm } from './confirm';
import { Input, Select } from './controls';

// No model's name starts with a space.
const ANOTHER = ' another';

export const listKeys = (): Promise<KeyStatus[]> => call('keys.list');

interface ModelPickerProps {
  label: string;
  value: string | null;
  /** What null is called. */
  unset: string;
  /** The providers to offer models from. Null for a runner that names its models its own way. */
  keys: KeyStatus[] | null;
  onChange(model: string | null): void;
}

export function ModelPicker({ label, value, unset, keys, onChange }: ModelPickerProps): ReactNode {
  const [typed, setTyped] = useState<string | null>(null);
  const offered = PROVIDER_IDS.filter((id) => keys?.some(({ provider, source }) => provider === id && source)).flatMap(
    (id) => PROVIDERS[id].models.map((name) => `${id}/${name}`),
  );
  const options = [
    { value: '', name: unset },
    ...[...new Set(value ? [...offered, value] : offered)].map((name) => ({ value: name, name })),
    { value: ANOTHER, name: 'Another model…' },
  ];

  function choose(name: string): void {
    try {
      if (keys) parseModel(name);
      onChange(name.trim() || null);
      setTyped(null);
    } catch (error) {
      reportError(error);
    }
  }

  return (
    <>
      <Select
        label={label}
        value={value ?? ''}
        options={options}
        onChange={(chosen) => (chosen === ANOTHER ? setTyped(value ?? '') : onChange(chosen || null))}
      />
      {typed !== null && (
        <Confirm
          title="Use another model"
          description={
            keys
              ? `Write it as provider/model. The providers are ${PROVIDER_IDS.join(', ')}.`
              : 'Name it as that agent does.'
          }
          action="Use it"
          onConfirm={() => choose(typed)}
          onClose={() => setTyped(null)}
        >
          <Input
            aria-label="Name of the model"
            placeholder={keys ? 'local/qwen3' : undefined}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
            onKeyDown={({ key }) => key === 'Enter' && choose(typed)}
          />
        </Confirm>
      )}
    </>
  );
}
