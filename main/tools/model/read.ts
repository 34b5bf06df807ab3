import { extname } from 'node:path';
import { z } from 'zod';
import { failure } from '../../../shared/rpc/errors';
import { parseParams } from '../../../shared/rpc/params';
import type { CallMethod, ModelResult } from '../../core/toolbox';
import { MAX_PAGE_CHARS, PAGE_CHARS, type Pages } from './pages';

interface Read {
  size: number;
  content: string;
  lossy?: boolean;
  truncated?: boolean;
  byteOffset: number;
  nextByteOffset?: number;
}

export const pageSize = z.object({
  maxChars: z
    .int()
    .nullish()
    .transform((chars) => Math.min(Math.max(chars || PAGE_CHARS, 100), MAX_PAGE_CHARS))
    .describe(`${PAGE_CHARS} by default, at most ${MAX_PAGE_CHARS}.`),
});

const number = z.int().nullish();
const readArgs = pageSize.extend({
  path: z.string(),
  encoding: z.string().nullish(),
  offset: number,
  limit: number,
  byteOffset: number,
  byteLimit: number,
});
type Args = z.output<typeof readArgs>;

// In base64 this is 5 MB, the most that Anthropic's API takes.
const MAX_IMAGE_BYTES = 3_750_000;
const IMAGE_NAMES = new Set(['.png', '.jpg', '.jpeg', '.gif', '.webp']);
// A provider rejects the whole conversation over an image whose type is misnamed, so the bytes decide.
const IMAGE_STARTS = Object.entries({
  'image/png': /^\x89PNG/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8/,
  'image/webp': /^RIFF.{4}WEBP/s,
});

async function readImage(path: string, call: CallMethod): Promise<ModelResult | undefined> {
  const { content, size } = (await call('fs.read', { path, encoding: 'base64', byteLimit: MAX_IMAGE_BYTES })) as Read;
  const start = Buffer.from(content.slice(0, 16), 'base64').toString('latin1');
  const mimeType = IMAGE_STARTS.find(([, pattern]) => pattern.test(start))?.[0];
  if (!mimeType) return undefined;
  if (size > MAX_IMAGE_BYTES) {
    throw failure(
      'too_large',
      `${path} has ${size} bytes, and images may have ${MAX_IMAGE_BYTES}. Read a smaller copy.`,
    );
  }
  return { text: `${path}: ${mimeType}, ${size} bytes`, image: { data: content, mimeType } };
}

const nextBytes = ({ size, nextByteOffset }: Read): string =>
  `[More follows, of ${size} bytes in all. Go on with byteOffset: ${nextByteOffset}]`;

/** Whole lines of `content`, which starts after line `skipped`. */
function linePage({ content, size, byteOffset }: Read, skipped: number, chars: number): string {
  const shown = content.slice(0, content.lastIndexOf('\n', chars - 1) + 1);
  if (!shown) return `[Line ${skipped + 1} is longer than a page. Read it with byteOffset: ${byteOffset}]`;
  const last = skipped + shown.split('\n').length - 1;
  return `${shown}[Lines ${skipped + 1}-${last} of a file of ${size} bytes. Go on with offset: ${last}]`;
}

function pageOfBytes(read: Read, { byteOffset, encoding, maxChars }: Args): string {
  if (read.nextByteOffset === undefined) return read.content;
  const inLines = !encoding && !byteOffset && read.content.includes('\n');
  return inLines ? linePage(read, 0, maxChars) : `${read.content}\n${nextBytes(read)}`;
}

function pageOfLines(read: Read, { offset, maxChars }: Args, pages: Pages): string {
  if (read.content.length <= maxChars) return read.content;
  if ((offset ?? 0) >= 0) return linePage(read, offset ?? 0, maxChars);
  const cut = read.truncated ? '[Those lines hold over 4 MiB, so some are left out.]\n' : '';
  return cut + pages.bound(read.content, maxChars);
}

/** One page of a file of any size, or the picture in it. */
export async function readForModel(given: unknown, call: CallMethod, pages: Pages): Promise<ModelResult> {
  const args = parseParams(readArgs, given);
  const { path, encoding, offset, limit, byteOffset, maxChars } = args;
  const image = !encoding && IMAGE_NAMES.has(extname(path).toLowerCase()) && (await readImage(path, call));
  if (image) return image;

  const byLines = typeof (offset ?? limit) === 'number';
  // Base64 and hex take up to two characters for a byte.
  const pageBytes = /^(base64|hex)/i.test(encoding ?? '') ? maxChars >> 1 : maxChars;
  const byteLimit = byLines ? args.byteLimit : Math.min(args.byteLimit ?? pageBytes, pageBytes);
  const read = (await call('fs.read', { path, encoding, offset, limit, byteOffset, byteLimit })) as Read;

  if (!encoding && read.content.includes('\0')) {
    return { text: `[A binary file of ${read.size} bytes. Pass encoding: "base64" or "hex" to read it.]` };
  }
  if (!read.content) return { text: read.size === 0 ? '[The file is empty]' : '[Nothing in that range]' };
  const text = byLines ? pageOfLines(read, args, pages) : pageOfBytes(read, args);
  return { text: read.lossy ? `${text}\n[Bytes that are not valid text show as U+FFFD]` : text };
}
