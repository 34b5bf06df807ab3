import AxeBuilder from '@axe-core/playwright';
import { test as base, expect } from '@playwright/test';
import { pair } from '../../support/agent';
import { writeFiles } from '../../support/folders';
import { launchElectron, launchHeadless } from './launch';
import { makeMachine } from './machine';

export { expect };

export const test = base.extend({
  /** A throw-away home folder, data folder and workspace. */
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  async machine({}, provide) {
    const machine = makeMachine();
    await provide(machine);
    machine.remove();
  },

  /**
   * Starts the tray app or, in the chromium project, the headless host and a browser on its panel.
   * Call it again after `close` to restart. `cwd: null` leaves the workspace to first run.
   */
  async launch({ machine }, provide, { project }) {
    const running = new Set();
    const pageErrors = [];
    await provide(async ({ files = {}, flags = [], cwd = machine.workspace } = {}) => {
      writeFiles(machine.workspace, files);
      const launcher = project.name === 'electron' ? launchElectron : launchHeadless;
      const launched = await launcher(machine, ['--port', '0', ...(cwd ? ['--cwd', cwd] : []), ...flags]);
      running.add(launched);
      const { page, owner } = launched;
      page.on('pageerror', (error) => pageErrors.push(error.stack));
      const [url] = owner.state.server.urls;
      return {
        ...machine,
        ...launched,
        url,
        close: () => running.delete(launched) && launched.close(),
        pair: (label = 'tester') => pair(url, { code: owner.state.pairing.code, agentId: label }),
        openPane: (title) => openPane(page, title),
      };
    });
    await Promise.all([...running].map(({ close }) => close()));
    expect(pageErrors).toEqual([]);
  },
});

export async function openPane(page, title) {
  await page.getByRole('navigation', { name: 'Panes' }).getByRole('button', { name: title }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(title);
}

export async function expectAccessible(page) {
  // Colours are judged once they have stopped changing.
  await page.evaluate(() => {
    for (const animation of document.getAnimations()) {
      if (animation.effect.getComputedTiming().endTime !== Infinity) animation.finish();
    }
  });
  // Its usual mode opens a second page, which Electron cannot.
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(serious.map(({ id, nodes }) => [id, nodes.map(({ html, failureSummary }) => html + failureSummary)])).toEqual(
    [],
  );
}
