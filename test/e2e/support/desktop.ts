// Drives the throw-away desktop of build/with-desktop with its real pointer and keyboard.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect } from '@playwright/test';

export const run = async (program, ...args) => (await promisify(execFile)(program, args.map(String))).stdout.trim();

/** Every notification that the daemon has shown. This takes them off the screen. */
export async function shownNotifications() {
  await run('dunstctl', 'close-all');
  const { data } = JSON.parse(await run('dunstctl', 'history'));
  return data[0].map(({ summary, body }) => ({ title: summary.data, body: body.data }));
}

/** Does what a click does to the one notification on screen. */
export async function clickNotification() {
  await expect.poll(() => run('dunstctl', 'count', 'displayed')).toBe('1');
  await run('dunstctl', 'action', 0);
}

/** The windows on screen that match xdotool's `criteria`, with their places. */
export async function windowsOnScreen(...criteria) {
  const ids = await run('xdotool', 'search', '--onlyvisible', ...criteria).catch(() => '');
  const windows = ids
    .split('\n')
    .filter(Boolean)
    .map(async (id) => {
      // It may have closed since.
      const geometry = await run('xdotool', 'getwindowgeometry', '--shell', id).catch(() => '');
      const [, width, height] = geometry.match(/WIDTH=(\d+)\nHEIGHT=(\d+)/) ?? [];
      return { id, width: Number(width), height: Number(height) };
    });
  return (await Promise.all(windows)).filter(({ width }) => width > 1);
}

const TRAY_ICON_PIXELS = 48;
const BUTTONS = { left: 1, right: 3 };

// The icon and its menu take their class from the executable's name.
const appWindows = () => windowsOnScreen('--class', 'electron|gangway');

export async function trayIcon() {
  let icon;
  const find = async () => (icon = (await appWindows()).find(({ width }) => width <= TRAY_ICON_PIXELS));
  await expect.poll(find).toBeTruthy();
  return icon;
}

export async function clickTrayIcon(button) {
  const { id, width, height } = await trayIcon();
  await run('xdotool', 'mousemove', '--window', id, width >> 1, height >> 1, 'click', BUTTONS[button]);
}

/** Opens the tray's menu with the pointer, and presses the letter that chooses an item. */
export async function chooseFromTray(letter) {
  await trayIcon();
  const before = (await appWindows()).map(({ id }) => id);
  await clickTrayIcon('right');
  await expect.poll(async () => (await appWindows()).some(({ id }) => !before.includes(id))).toBe(true);
  await run('xdotool', 'key', letter);
}
