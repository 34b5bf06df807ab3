import { setTimeout as delay } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { p99 } from '../race';
import { freePort, HAS_APP } from '../sides';
import { emptyFolder, inMs } from './support';

const KEYSTROKES = 300;
// A typist's keys fall anywhere in a frame. Each pressed upon the last one's echo, all would fall at its start.
const FRAME_MS = 17;

/** Runs in the page: how long after a key goes down the screen's text changes. */
function recordEchoes() {
  const rows = document.querySelector('.xterm-rows');
  let pressed;
  addEventListener(
    'keydown',
    ({ timeStamp }) => {
      const before = rows.textContent;
      window.echo = new Promise((resolve) => (pressed = { timeStamp, before, resolve }));
    },
    true,
  );
  new MutationObserver(() => {
    if (pressed && rows.textContent !== pressed.before) pressed.resolve(performance.now() - pressed.timeStamp);
  }).observe(rows, { childList: true, subtree: true, characterData: true });
}

export async function timeEchoes(where, page) {
  await page.getByRole('navigation', { name: 'Panes' }).getByRole('button', { name: 'Terminal' }).click();
  await page.locator('.xterm-rows', { hasText: /[#$]/ }).waitFor();
  await page.evaluate(recordEchoes);
  const echoes = [];
  while (echoes.length < KEYSTROKES) {
    await delay(echoes.length % FRAME_MS);
    await page.keyboard.press('x');
    echoes.push(await page.evaluate(() => window.echo));
  }
  return inMs(`${where}: a keystroke's echo in the Terminal, p99`, p99(echoes), 30);
}

export async function trayWindow(stage) {
  if (!HAS_APP) return [];
  const port = await freePort();
  await stage.app(emptyFolder(stage), [`--remote-debugging-port=${port}`]);
  let browser;
  while (!browser) browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`).catch(() => delay(50));
  const [context] = browser.contexts();
  const page = context.pages()[0] ?? (await context.waitForEvent('page'));
  return [await timeEchoes('Tray app', page).finally(() => browser.close())];
}
