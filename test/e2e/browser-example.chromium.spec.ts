import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { ROOT } from './support/machine';
import { expect, test } from './support/test';

test('the example page pairs from an allowed site, and from no other', async ({ launch }) => {
  const site = createServer((_, response) => response.end(readFileSync(join(ROOT, 'examples/browser.html'))));
  await once(site.listen(0, '127.0.0.1').unref(), 'listening');
  const [allowed, other] = ['localhost', '127.0.0.1'].map((name) => `http://${name}:${site.address().port}`);
  const { page, url, owner } = await launch({ files: { 'notes.txt': '' }, flags: ['--allow-origin', allowed] });

  for (const [origin, shown] of [
    [other, `--allow-origin ${other}`],
    [allowed, 'notes.txt'],
  ]) {
    await page.goto(origin);
    await page.getByLabel('Address').fill(url);
    await page.getByLabel('Pairing code').fill(owner.state.pairing.code);
    await page.getByRole('button').click();
    await expect(page.getByRole('status')).toContainText(shown);
  }
  site.close().closeAllConnections();
});
