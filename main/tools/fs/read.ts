import { z } from 'zod';
import { failure, invalidParam } from '../../../shared/rpc/errors';
import { SeenFiles } from '../../core/seen-files';
import { decode, formOf, isDecodable, PLAIN } from '../../core/text/encoding';
import { LongText } from '../../core/text/long-text';
import { type Span, TextRanges } from '../../core/text/ranges';
import { reads } from '../../core/workspace';
import { type OpenFile, withFile } from '../../os/open-file';
import { Pace } from '../../os/pace';
import { allocate } from '../../os/spare-memory';
import { longText } from '../params';
import { type AnyTool, defineTool } from '../services';
import { encoding, filePath, reported } from './common';

const MAX_READ_BYTES = 4 * 1024 * 1024;

const params = z.object({
  path: filePath,
  encoding: encoding.nullish().describe('Text by default. Use base64 for a binary file.'),
  offset: z.int().nullish().describe('Lines to skip. A negative number takes that many from the end.'),
  limit: z.int().min(0).nullish().describe('The most lines to return.'),
  byteOffset: z.int().nullish().describe('Bytes to skip. A negative number counts from the end.'),
  byteLimit: z.int().min(0).nullish(),
});

const result = z.object({
  path: z.string(),
  size: z.int().describe('Of the whole file, in bytes.'),
  mtime: z.number(),
  content: longText,
  bom: z.enum(['utf8', 'utf16le', 'utf16be']).optional().describe('The byte order mark, which content leaves out.'),
  lossy: z.boolean().optional().describe('Some bytes are not valid text, and show as U+FFFD.'),
  truncated: z.boolean().optional().describe('The range held more than 4 MiB.'),
  byteOffset: z.int().optional().describe('Where content starts, for a range.'),
  nextByteOffset: z.int().optional().describe('Where to go on reading. Absent at the end of the file.'),
});

type Params = z.output<typeof params>;
type Contents = Omit<z.output<typeof result>, 'path' | 'size' | 'mtime'>;

function isRange(offset: Params['offset'], limit: Params['limit']): boolean {
  return typeof (offset ?? limit) === 'number';
}

function present(bytes: Buffer, head: Buffer, { encoding }: Params): Contents {
  if (encoding && encoding !== 'utf8') return { content: bytes.toString(encoding) };
  const form = formOf(head);
  const body = bytes === head && form !== PLAIN ? bytes.subarray(form.bom.length) : bytes;
  const contents: Contents = { content: form.encoding === 'utf8' ? LongText.of(body) : decode(body, form) };
  if (form !== PLAIN) contents.bom = form.encoding;
  // A `LongText` has been checked already.
  if (typeof contents.content === 'string' && !isDecodable(body, form)) contents.lossy = true;
  return contents;
}

async function readRange(file: OpenFile, params: Params, signal: AbortSignal): Promise<Contents> {
  const { offset, limit, byteOffset, byteLimit } = params;
  const { size } = file.stats;
  const isText = (params.encoding ?? 'utf8') === 'utf8';
  const head = await file.read(0, 3);
  const ranges = new TextRanges(file, isText ? formOf(head) : PLAIN, new Pace(signal));

  let span: Span;
  if (isRange(offset, limit)) {
    span = await ranges.lines(offset ?? 0, limit ?? undefined, MAX_READ_BYTES);
  } else {
    const start = Math.min(size, (byteOffset ?? 0) < 0 ? Math.max(0, size + (byteOffset ?? 0)) : (byteOffset ?? 0));
    span = { start, end: Math.min(size, start + (byteLimit ?? size)) };
  }
  const truncated = span.end - span.start > MAX_READ_BYTES;
  // Whoever asks for the end of a file wants its very end most.
  if (truncated && (offset ?? byteOffset ?? 0) < 0 && span.end === size) span.start = size - MAX_READ_BYTES;
  else if (truncated) span.end = span.start + MAX_READ_BYTES;
  // A character belongs to the range that holds its first byte, so pages join up.
  if (isText && (truncated || !isRange(offset, limit))) {
    span = { start: await ranges.characterStart(span.start), end: await ranges.characterStart(span.end) };
  }
  return {
    ...present(await file.read(span.start, span.end), head, params),
    truncated,
    byteOffset: span.start,
    ...(span.end < size && { nextByteOffset: span.end }),
  };
}

export const readTool: AnyTool = defineTool({
  name: 'fs.read',
  description:
    'Read a file of up to 4 MiB, or a range of a file of any size: offset and limit in lines, or byteOffset and byteLimit.',
  params,
  result,
  async plan(params, caller) {
    const byLines = isRange(params.offset, params.limit);
    const byBytes = isRange(params.byteOffset, params.byteLimit);
    if (byLines && byBytes) throw invalidParam('byteOffset', 'give a range in lines or in bytes, not both');
    const place = await caller.workspace.locate(params.path);
    return {
      summary: `Read ${place.shown}`,
      effects: [reads(place)],
      run: () =>
        withFile(place.path, async (file) => {
          const { size, mtimeMs } = file.stats;
          // Not cut short instead: a client that knows nothing of ranges could write the part back as the whole.
          if (!byLines && !byBytes && size > MAX_READ_BYTES) {
            const advice = 'Read it in parts with offset and limit (offset: -100 gives the last lines) or byteOffset.';
            throw failure('too_large', `${place.shown} has ${size} bytes, and one call returns 4 MiB. ${advice}`);
          }
          const isAll = !byLines && !params.byteOffset && size <= Math.min(params.byteLimit ?? size, MAX_READ_BYTES);
          const whole = isAll ? await file.read(0, size, allocate(size)) : undefined;
          const contents = whole ? present(whole, whole, params) : await readRange(file, params, caller.signal);
          if (whole && byBytes) {
            contents.truncated = false;
            contents.byteOffset = contents.bom ? formOf(whole).bom.length : 0;
          }
          const noted = SeenFiles.by(caller).note(place.path, file.stats, whole);
          if (contents.content instanceof LongText) contents.content.sharedUntil = noted;
          return { path: reported(params.path, place), size, mtime: mtimeMs, ...contents };
        }),
    };
  },
});
