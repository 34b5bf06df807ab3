import { app, dialog, type MessageBoxOptions } from 'electron';
import { messageOf } from '../../shared/rpc/errors';

function box(headline: string, error: unknown): MessageBoxOptions {
  return { type: 'error', title: 'Gangway', message: headline, detail: messageOf(error), buttons: ['OK'] };
}

/** For a failure that has no place in the window. Agents carry on meanwhile. */
export function showFailure(headline: string, error: unknown): void {
  void dialog.showMessageBox(box(headline, error));
}

export async function failAndExit(headline: string, error: unknown): Promise<void> {
  console.error(`${headline}. ${messageOf(error)}`);
  await app.whenReady();
  // Synchronous, because on Linux an app with nothing else to do never hears that the other kind has closed.
  dialog.showMessageBoxSync(box(headline, error));
  app.exit(1);
}
