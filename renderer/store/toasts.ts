import { create } from 'zustand';
import { messageOf } from '../../shared/rpc/errors';

const SHOWN_MS = 10_000;
const MOST_SHOWN = 3;

interface Toast {
  message: string;
}

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

export function reportError(error: unknown): void {
  const toast = { message: messageOf(error) };
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter(({ message }) => message !== toast.message), toast].slice(-MOST_SHOWN),
  }));
  setTimeout(() => dismissToast(toast), SHOWN_MS);
}

export function dismissToast(toast: Toast): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((other) => other !== toast) }));
}
