import type { Stats } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import { failure, invalidParam } from '../../../shared/rpc/errors';
import type { Secrets } from '../../core/secrets';
import { SeenFiles } from '../../core/seen-files';
import { diffOf } from '../../core/text/diff';
import { applyEdits, MAX_EDIT_BYTES, tooLargeToEdit } from '../../core/text/edit';
import { encode, formOf, isDecodable, PLAIN, type TextForm, textOf } from '../../core/text/encoding';
import type { Call } from '../../core/tool';
import { type Place, reads, writes } from '../../core/workspace';
import { makeFolders, writeAtomically } from '../../os/change-files';
import { isMissing } from '../../os/errno';
import { withFile } from '../../os/open-file';
import { pacedUtf8 } from '../../os/pace';
import { Queue } from '../../os/queue';
import { allocate, release, releaseAfter } from '../../os/spare-memory';
import { type AnyTool, defineTool } from '../services';
import { encoding, filePath, reported } from './common';

const MAX_WRITE_BYTES = 16 * 1024 * 1024;
const LOGGED_CONTENT = 500;
const WELL_FORMED: Partial<Record<BufferEncoding, RegExp>> = {
  base64: /^[\w+/\s-]*[=\s]*$/,
  base64url: /^[\w+/\s-]*[=\s]*$/,
  hex: /^[\da-f]*$/i,
  latin1: /^[^\u0100-\uFFFF]*$/,
  ascii: /^[^\u0080-\uFFFF]*$/,
};

interface Existing {
  stats: Stats;
  /** Left unread if the file is very large. */
  bytes: Buffer | undefined;
}

function readExisting(path: string, maxBytes: number): Promise<Existing> {
  return withFile(path, async (file) => ({
    stats: file.stats,
    bytes: file.stats.size > maxBytes ? undefined : await file.read(0, file.stats.size, allocate(file.stats.size)),
  }));
}

const queues = new Map<string, Queue>();

/** Calls run concurrently, and two that both started from the same old text would lose one's change. */
async function oneAtATime<Result>(
  path: string,
  call: Call,
  work: (claim: () => void) => Promise<Result>,
): Promise<Result> {
  // While it waits and prepares, the owner may save the file.
  const claim = call.claimLater(path);
  const queue = queues.get(path) ?? new Queue();
  queues.set(path, queue);
  try {
    return await queue.run(() => work(claim));
  } finally {
    if (!queue.busy) queues.delete(path);
  }
}

/** A mask that the file already holds is only text, as in a page about masks. */
function refuseMask(secrets: Secrets, text: string, old: Buffer | undefined): void {
  const mask = secrets.findMask(text);
  if (!mask || (old && textOf(old).includes(mask))) return;
  const advice = 'Use fs.edit on the text around it, or refer to the variable by name.';
  throw failure('masked_secret', `${mask} stands for a hidden value, and writing it would lose that value. ${advice}`);
}

function refuseReplacement(content: string, old: Buffer): void {
  if (!content.includes('\uFFFD') || isDecodable(old, formOf(old))) return;
  const advice = 'Use fs.edit, or read and write it with encoding "latin1" or "base64".';
  throw failure('undecodable', `The file has bytes that are not valid text, which U+FFFD would replace. ${advice}`);
}

/** Text goes back in the form that the file has. A named encoding gives exactly those bytes. */
async function bytesToWrite(content: string, named: BufferEncoding | undefined, form: TextForm): Promise<Buffer> {
  if (named) return Buffer.from(content, named);
  if (form === PLAIN) return pacedUtf8(content);
  return Buffer.concat([form.bom, encode(content.replace(/^\uFEFF/, ''), form)]);
}

function paramsToLog(place: Place): object | undefined {
  return place.secret ? { path: place.shown } : undefined;
}

const written = { path: z.string(), size: z.int(), mtime: z.number() };

const writeTool = defineTool({
  name: 'fs.write',
  description:
    'Write a whole file of up to 16 MiB in one step, making its folders. ' +
    'It fails if someone else changed the file since you read it. Prefer fs.edit for a file that exists.',
  params: z.object({
    path: filePath,
    content: z.string(),
    encoding: encoding.nullish().describe('How content becomes bytes. By default text, in the form the file has.'),
    mode: z
      .union([z.int().min(0), z.string().regex(/^[0-7]{3,6}$/)])
      .transform((mode) => (typeof mode === 'string' ? parseInt(mode, 8) : mode) & 0o777)
      .nullish()
      .describe('Permission bits, as a number or in octal such as "755". By default the file keeps its own.'),
    diff: z.boolean().default(false).describe('Whether to give back what changed.'),
  }),
  result: z.object({ ...written, diff: z.string().optional() }),
  async plan({ path, content, encoding, mode, diff: wantsDiff }, caller, { secrets }) {
    const named = encoding ?? undefined;
    if (Buffer.byteLength(content, named) > MAX_WRITE_BYTES) throw invalidParam('content', 'is larger than 16 MiB');
    // Node would drop what does not fit the encoding without a word.
    if (named && (WELL_FORMED[named]?.test(content) === false || (named === 'hex' && content.length % 2 === 1))) {
      throw invalidParam('content', `is not valid ${named}`);
    }
    const place = await caller.workspace.locate(path);
    const seen = SeenFiles.by(caller);

    async function prepare(): Promise<{ old: Existing | undefined; form: TextForm }> {
      const old = await readExisting(place.path, MAX_WRITE_BYTES).catch((error: unknown) => {
        if (isMissing(error)) return undefined;
        throw error;
      });
      if (old && (await seen.isStale(place.path, old.stats, old.bytes))) {
        const advice = 'Nothing was written. Read it again, then make your change to the new text.';
        throw failure('conflict', `${place.shown} has changed since you last saw it. ${advice}`);
      }
      refuseMask(secrets, content, old?.bytes);
      if (old?.bytes && (named ?? 'utf8') === 'utf8') refuseReplacement(content, old.bytes);
      return { old, form: old?.bytes ? formOf(old.bytes) : PLAIN };
    }

    return {
      summary: `Write ${place.shown}`,
      effects: [writes(place)],
      // Undo holds what was written, and the Log shows it from there.
      loggedParams:
        paramsToLog(place) ??
        (content.length > LOGGED_CONTENT ? { path, characters: content.length, encoding, mode } : undefined),
      async preview() {
        const { old, form } = await prepare();
        const detail = typeof mode === 'number' ? `Sets its mode to ${mode.toString(8)}.` : undefined;
        if (old && !old.bytes) return { detail: `Replaces a file of ${old.stats.size} bytes. ${detail ?? ''}` };
        const bytes = await bytesToWrite(content, named, form);
        return { diff: await diffOf(place.shown, old?.bytes ?? null, bytes), detail };
      },
      run: (call) =>
        oneAtATime(place.path, call, async (claim) => {
          const { old, form } = await prepare();
          // Leave to write a secret file is not leave to read what it held.
          const canShow = wantsDiff && !place.secret && (!old || old.bytes);
          if (old?.bytes && !canShow) release(old.bytes);
          const bytes = await bytesToWrite(content, named, form);
          if (!old) await makeFolders(dirname(place.path));
          const stats = await writeAtomically(place.path, bytes, {
            old: old?.stats ?? null,
            mode: mode ?? undefined,
            onReady: claim,
          });
          const noted = seen.note(place.path, stats, bytes);
          const diff = canShow ? await diffOf(place.shown, old?.bytes ?? null, bytes) : undefined;
          releaseAfter(noted, bytes);
          return { path: reported(path, place), size: stats.size, mtime: stats.mtimeMs, diff };
        }),
    };
  },
});

const editTool = defineTool({
  name: 'fs.edit',
  description:
    'Replace exact text in a file. Each oldText must occur once, unless replaceAll is set. ' +
    'Edits apply in order, all or none. Line endings need not match, and every other byte stays.',
  params: z.object({
    path: filePath,
    edits: z
      .array(z.object({ oldText: z.string().min(1), newText: z.string(), replaceAll: z.boolean().nullish() }))
      .min(1)
      .max(1000),
    encoding: z.enum(['utf8', 'latin1']).nullish().describe('Needed only to go beyond ASCII in a file not in UTF-8.'),
  }),
  result: z.object({ ...written, replacements: z.int(), diff: z.string() }),
  async plan({ path, edits, encoding }, caller, { secrets }) {
    const place = await caller.workspace.locate(path);
    const seen = SeenFiles.by(caller);

    async function prepare(): Promise<{ stats: Stats; old: Buffer; bytes: Buffer; replacements: number }> {
      const { stats, bytes: old } = await readExisting(place.path, MAX_EDIT_BYTES);
      if (!old) throw tooLargeToEdit();
      for (const { oldText, newText } of edits) refuseMask(secrets, `${oldText}\n${newText}`, old);
      return { stats, old, ...applyEdits(old, edits, encoding ?? undefined) };
    }

    return {
      summary: `Edit ${place.shown}`,
      effects: [reads(place), writes(place)],
      loggedParams: paramsToLog(place),
      async preview() {
        const { old, bytes } = await prepare();
        return { diff: await diffOf(place.shown, old, bytes) };
      },
      run: (call) =>
        oneAtATime(place.path, call, async (claim) => {
          const { stats: oldStats, old, bytes, replacements } = await prepare();
          const stats = await writeAtomically(place.path, bytes, { old: oldStats, onReady: claim });
          // An edit does not show the agent what someone else changed elsewhere in the file.
          if (!(await seen.isStale(place.path, oldStats, old))) seen.note(place.path, stats, bytes);
          const diff = await diffOf(place.shown, old, bytes);
          return { path: reported(path, place), size: stats.size, mtime: stats.mtimeMs, replacements, diff };
        }),
      record: ({ diff }) => ({ diff }),
    };
  },
});

export const writeTools: AnyTool[] = [writeTool, editTool];
