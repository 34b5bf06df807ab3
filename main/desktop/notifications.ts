import { app, Notification } from 'electron';
import type { Destination } from '../../shared/model/notice';
import { escapeMarkup } from '../../shared/model/text';
import type { Notifier } from '../core/notices';
import { builtFile } from '../os/folders';

// A notification that has been collected no longer hears its click, and not every system says when one is gone.
const KEPT = 200;
// macOS reports neither success nor failure while it waits for the owner to allow notifications.
const ANSWER_MS = 5000;

export function createNotifier(open: (destination: Destination) => void): Notifier {
  const recent: Notification[] = [];
  return {
    backend: 'electron',
    async show({ title, body, urgency, destination }) {
      await app.whenReady();
      if (!Notification.isSupported()) throw new Error('This desktop has no notifications.');
      const notification = new Notification({
        title,
        body: process.platform === 'linux' ? escapeMarkup(body) : body,
        urgency,
        // macOS shows the app's icon by itself.
        icon: process.platform === 'darwin' ? undefined : builtFile('icons', 'listening.png'),
      });
      notification.on('click', () => open(destination));
      if (recent.push(notification) > KEPT) recent.shift()?.close();
      await new Promise((resolve, reject) => {
        notification.once('show', resolve);
        notification.once('failed', (_, reason) => reject(new Error(reason || 'No notification service answered.')));
        setTimeout(() => reject(new Error('The system did not confirm the notification.')), ANSWER_MS).unref();
        notification.show();
      });
    },
  };
}
