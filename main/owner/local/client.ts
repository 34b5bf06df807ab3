import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { OwnerClient } from '../../../shared/owner/client';
import { errnoOf, isMissing } from '../../os/errno';
import { defaultDataFolder } from '../../os/folders';
import { isMarked } from '../../os/process-tree';
import { parseMessage } from '../message';
import { type Doorplate, doorplatePath, type Hello, readLines, sendLine } from './wire';

const RETRIES = 100;
const RETRY_MS = 50;

/** An owner client of the host that runs on this data folder, tray app or headless. Null when none does. */
export async function connectToHost(dataFolder: string = defaultDataFolder()): Promise<OwnerClient | null> {
  try {
    const plate = parseMessage<Doorplate>(await readFile(doorplatePath(dataFolder), 'utf8'));
    if (!plate) return null;
    const socket = connect(plate.address);
    await once(socket, 'connect');
    socket.on('error', () => {});
    sendLine(socket, { key: plate.key, pid: process.pid, marked: isMarked() } satisfies Hello);
    return new OwnerClient({
      send: (message) => sendLine(socket, message),
      listen(onMessage, onClose) {
        readLines(socket, onMessage);
        socket.once('close', onClose);
      },
      close: () => void socket.end(),
    });
  } catch (error) {
    // A host that crashed leaves its files behind.
    if (isMissing(error) || errnoOf(error) === 'ECONNREFUSED') return null;
    throw error;
  }
}

/** For a host that has taken the data folder, but may not have opened its socket yet. */
export async function waitForHost(dataFolder?: string): Promise<OwnerClient | null> {
  for (let retries = RETRIES; ; retries--) {
    const owner = await connectToHost(dataFolder);
    if (owner || retries === 0) return owner;
    await sleep(RETRY_MS);
  }
}
