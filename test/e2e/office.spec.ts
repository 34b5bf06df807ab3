import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/folders';
import { heldStep, startModel } from '../support/model';
import { startOffice, workerSettings } from '../support/office';
import { expect, expectAccessible, test } from './support/test';

const LOGO = readFileSync(join(import.meta.dirname, '../../build/icons/app/window.png')).toString('base64');

test('the owner switches a worker on, looks at what a task made, and stops a run in the lab', async ({ launch }) => {
  const held = heldStep();
  const command = `mkdir app designs; echo '<h1>Shop</h1>' > app/index.html; echo K=1 > .env; echo ${LOGO} | base64 -d > designs/logo.png`;
  const steps = [{ tool: 'bash', input: { command } }, { text: 'The page is **ready**, with a logo.' }, held];
  const [office, model, { page, openPane, home }] = await Promise.all([startOffice(), startModel(steps), launch()]);
  try {
    await openPane('Office');
    writeFiles(home, { 'worker/.env': workerSettings(office, model, { WORKER_CONCURRENCY: 'two' }) });
    await page.getByLabel('Settings file').fill('~/worker/.env');
    await page.getByRole('button', { name: 'Start the worker' }).click();
    await expect(
      page.getByRole('alert').filter({ hasText: 'WORKER_CONCURRENCY must be a whole number' }),
    ).toBeVisible();
    await expectAccessible(page);
    writeFiles(home, { 'worker/.env': workerSettings(office, model) });
    await page.getByRole('button', { name: 'Start the worker' }).click();
    await expect(page.getByRole('region', { name: 'Worker' })).toContainText(/Connected.*Verified, 5 tools/);

    await office.assign(await office.worker('Dave'), 'Make a landing page for the shop').ended;
    await page.getByRole('button', { name: /landing page.*Completed/ }).click();
    await expect(page.getByText('Withheld: a secret file')).toBeVisible();
    await page.getByRole('button', { name: /^app\/index.html/ }).click();
    await expect(page.getByText('<h1>Shop</h1>').first()).toBeVisible();
    await page.getByRole('button', { name: /^designs\/logo.png/ }).click();
    await expect(page.getByLabel('Picture designs/logo.png')).toHaveAttribute('width', /^\d+$/);
    await expectAccessible(page);

    await page.getByRole('button', { name: 'Back' }).click();
    await page.getByRole('radio', { name: 'Test lab' }).click();
    await page.getByRole('textbox', { name: 'Task' }).fill('Think it over');
    await page.getByLabel('Settings for this run').fill('PROVIDER_MODEL=other');
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Run', exact: true }).click();
    expect((await held.reached).body.model).toBe('other');
    await page.getByRole('button', { name: 'Stop', exact: true }).click();
    await page.getByRole('button', { name: 'Back' }).click();
    await page.getByRole('radio', { name: 'Tasks' }).click();
    await expect(page.getByRole('button', { name: /Think it over.*Stopped/ })).toBeVisible();

    await page.getByRole('switch', { name: 'Work for the office' }).click();
    await office.until(() => office.workers.size === 0);
    expect(office.violations).toEqual([]);
  } finally {
    office.close();
    await model.close();
  }
});
