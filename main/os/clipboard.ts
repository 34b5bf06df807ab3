import { failure, messageOf } from '../../shared/rpc/errors';

export interface Clipboard {
  backend: string;
  read(): string | Promise<string>;
  write(text: string): void | Promise<void>;
}

function unavailable(error: unknown): never {
  throw failure('no_clipboard', `The clipboard cannot be reached: ${messageOf(error)}`);
}

/** For a host with no Electron: the system's own clipboard programs. */
export const systemClipboard: Clipboard = {
  backend: 'clipboardy',
  read: async () => (await import('clipboardy')).default.read().catch(unavailable),
  write: async (text) => (await import('clipboardy')).default.write(text).catch(unavailable),
};
