import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { Database } from '../../../main/store/database';
import { findChromium } from '../../e2e/support/machine';
import { timed } from '../race';
import { timeEchoes } from './keystrokes';
import { emptyFolder, inMs, ownerOf } from './support';

const TITLE = 'A long talk';

/** Only the oldest call has the word "needle", so a search for it reads every row. */
function fillHistory({ GANGWAY_HOME }, threadId) {
  const database = new Database(join(GANGWAY_HOME, 'gangway.db'));
  const counting = (to) => `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${to})`;
  database.run(
    `${counting(1_000_000)} REPLACE INTO log (id, time, agent_id, agent_label, method, summary, decision, status, duration_ms, params)
    SELECT i, ?, 'bench', 'bench', 'fs.read', 'Read src/' || iif(i = 1, 'needle', 'module' || i) || '.ts', 'allowed', 'ok', 0.1, '{}' FROM n`,
    Date.now(),
  );
  database.run(
    `${counting(10_000)} INSERT INTO chat (thread_id, time, body, unsettled)
    SELECT ?, ?, json_object('kind', 'answer', 'text', 'Answer ' || i || ', with **Markdown** and \`code\`.'), 0 FROM n`,
    threadId,
    Date.now(),
  );
  database.run('UPDATE threads SET title = ? WHERE id = ?', TITLE, threadId);
  database.close();
}

async function timePanes(page, url) {
  // Playwright's own waits poll too seldom to time with.
  const shows = (selector, text) =>
    page.waitForFunction((wanted) => document.querySelector(wanted.selector)?.textContent.includes(wanted.text), {
      selector,
      text,
    });
  const pane = (name) => page.getByRole('navigation', { name: 'Panes' }).getByRole('button', { name });
  const open = async (locator, ...shown) => {
    const button = await locator.elementHandle();
    return timed(() => button.evaluate((element) => element.click()).then(() => shows(...shown)));
  };

  const paint = await timed(() => page.goto(url, { waitUntil: 'commit' }).then(() => shows('h1', 'Home')));
  await pane('Chat').click();
  const chat = await open(page.getByRole('button', { name: TITLE }), '[role=log]', 'Answer 10000,');
  const log = await open(pane('Log'), '[role=grid]', 'module1000000.ts');
  const box = page.getByLabel('Search the log');
  const search = await timed(() => box.fill('needle').then(() => shows('[role=grid]', 'needle.ts')));
  return [
    inMs('Panel: from its link to Home, in Chromium', paint),
    inMs('Panel: open a Log of a million calls', log),
    inMs('Panel: search all of that Log', search),
    inMs('Panel: open a Chat of 10,000 messages', chat),
    await timeEchoes('Panel', page),
  ];
}

export async function panel(stage) {
  const executablePath = findChromium();
  if (!executablePath) {
    console.log('The panel is left out: there is no Chromium here.');
    return [];
  }
  const first = await stage.gangway(emptyFolder(stage));
  const { id } = await (await ownerOf(first)).call('conversations.create');
  await first.stop();
  fillHistory(first.env, id);

  const owner = await ownerOf(await stage.gangway(first.cwd, first.env));
  const browser = await chromium.launch({ executablePath });
  try {
    return await timePanes(await browser.newPage(), (await owner.call('panel.link')).url);
  } finally {
    await browser.close();
  }
}
