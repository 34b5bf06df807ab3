// Everything that has no peer to race against, timed once, so that nothing is out of proportion unseen.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { makeProject } from '../fixture';
import { agentStep, workerTask } from './agents';
import { commandStart, manyTerminals, undoCost } from './host';
import { trayWindow } from './keystrokes';
import { everyMethod } from './methods';
import { panel } from './panel';

export async function timeTheRest(stage) {
  const project = mkdtempSync(join(stage.folder, 'project-'));
  makeProject(project, { scale: 0.8, seed: 1 });
  const figures = [];
  for (const part of [everyMethod, undoCost, commandStart, manyTerminals, panel, trayWindow, agentStep, workerTask]) {
    figures.push(...(await part(stage, project)));
    await stage.stopAll();
  }
  return figures;
}
