import { app, dialog } from 'electron';
import { messageOf } from '../../shared/rpc/errors';

/** Tells the owner of a failure that has no place in the window. Settles when they have seen it. */
export async function showFailure(headline: string, error: unknown): Promise<void> {
  const detail = messageOf(error);
  console.error(`${headline}. ${detail}`);
  await app.whenReady();
  await dialog.showMessageBox({ type: 'error', title: 'Gangway', message: headline, detail, buttons: ['OK'] });
}
