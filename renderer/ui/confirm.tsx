import './confirm.css';
import { AlertDialog } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { Button } from './button';

interface ConfirmProps {
  title: string;
  description: string;
  action: string;
  danger?: boolean;
  onConfirm(): void;
  onClose(): void;
  children?: ReactNode;
}

/** Open for as long as it is rendered. Cancel has the focus, so a stray Enter does nothing. */
export function Confirm({ title, description, action, danger, onConfirm, onClose, children }: ConfirmProps): ReactNode {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  return (
    <AlertDialog.Root open onOpenChange={onClose}>
      <AlertDialog.Portal>
        <AlertDialog.Overlay className="confirm-overlay" />
        <AlertDialog.Content className="confirm" onCloseAutoFocus={() => opener?.focus()}>
          <AlertDialog.Title>{title}</AlertDialog.Title>
          <AlertDialog.Description className="muted">{description}</AlertDialog.Description>
          {children}
          <div className="confirm-actions cluster">
            <AlertDialog.Cancel asChild>
              <Button>Cancel</Button>
            </AlertDialog.Cancel>
            <AlertDialog.Action asChild>
              <Button variant={danger ? 'danger' : 'primary'} onClick={onConfirm}>
                {action}
              </Button>
            </AlertDialog.Action>
          </div>
        </AlertDialog.Content>
      </AlertDialog.Portal>
    </AlertDialog.Root>
  );
}
