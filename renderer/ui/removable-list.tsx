import './removable-list.css';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './button';

interface RemovableListProps<Item> {
  label: string;
  items: readonly Item[];
  describe(item: Item): string;
  onRemove(item: Item): void;
  disabled?: boolean;
}

export function RemovableList<Item>({
  label,
  items,
  describe,
  onRemove,
  disabled,
}: RemovableListProps<Item>): ReactNode {
  if (items.length === 0) return null;
  return (
    <ul className="removable-list" aria-label={label}>
      {items.map((item) => (
        <li key={JSON.stringify(item)}>
          <code className="grow">{describe(item)}</code>
          <IconButton icon={X} label={`Remove ${describe(item)}`} disabled={disabled} onClick={() => onRemove(item)} />
        </li>
      ))}
    </ul>
  );
}
