import './toasts.css';
import { CircleAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { dismissToast, useToasts } from '../store/toasts';
import { IconButton } from '../ui/button';

export function Toasts(): ReactNode {
  const toasts = useToasts((store) => store.toasts);
  return (
    <div className="toasts">
      {toasts.map((toast) => (
        <div key={toast.message} className="toast" role="alert">
          <CircleAlert />
          <p className="grow">{toast.message}</p>
          <IconButton icon={X} label="Dismiss" onClick={() => dismissToast(toast)} />
        </div>
      ))}
    </div>
  );
}
