import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { connectToHost } from '../../../main/owner/local/client';
import { median, timed } from '../race';

export const inMs = (name, value, under) => ({ name, value, unit: 'ms', under });

export const emptyFolder = (stage) => mkdtempSync(join(stage.folder, 'empty-'));

export const ownerOf = ({ env }) => connectToHost(env.GANGWAY_HOME);

/** `work` is given the number of its round. */
export async function medianOf(rounds, work) {
  const samples = [];
  for (let round = 0; round < rounds; round++) samples.push(await timed(() => work(round)));
  return median(samples);
}
