import type { ReactNode } from 'react';
import { act, call, useHost } from '../../store/host';
import { Row } from '../../ui/layout';
import { RemovableList } from '../../ui/removable-list';
import { TextForm } from '../../ui/text-form';

export function VariablesRow(): ReactNode {
  const passed = useHost(({ settings }) => settings.passEnv);
  return (
    <Row
      wide
      title="Passed-through variables"
      note="Variables that look like credentials are withheld from agents unless you name them here."
    >
      <RemovableList
        label="Passed-through variables"
        items={passed}
        describe={String}
        onRemove={(gone) => act('settings.update', { passEnv: passed.filter((kept) => kept !== gone) })}
      />
      <TextForm
        label="Variable to pass through"
        value=""
        placeholder="Name of a variable"
        action="Add"
        onSubmit={(name) => call('settings.update', { passEnv: [...new Set([...passed, name])] })}
      />
    </Row>
  );
}
