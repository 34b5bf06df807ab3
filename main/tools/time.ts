import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { invalidParam } from '../../shared/rpc/errors';
import { type AnyTool, defineTool } from './services';

const MAX_SLEEP_MS = 30_000;
const NUMERIC = {
  year: 'numeric',
  month: 'numeric',
  day: 'numeric',
  hour: 'numeric',
  minute: 'numeric',
  second: 'numeric',
} as const;

interface Formats {
  timeZone: string | undefined;
  local: Intl.DateTimeFormat;
  parts: Intl.DateTimeFormat;
}

// Making a format costs fifty times more than using one, and callers keep to one zone.
let latest: Formats | undefined;

function formatsFor(timeZone: string | undefined): Formats {
  if (latest && latest.timeZone === timeZone) return latest;
  try {
    const local = new Intl.DateTimeFormat('en-US', { ...NUMERIC, timeZone });
    const parts = new Intl.DateTimeFormat('en-US', { ...NUMERIC, weekday: 'long', hourCycle: 'h23', timeZone });
    return (latest = { timeZone, local, parts });
  } catch {
    throw invalidParam('timezone', 'must be an IANA time zone, such as Europe/Paris');
  }
}

export const timeTools: AnyTool[] = [
  defineTool({
    name: 'time.now',
    description: 'The date and time.',
    params: z.object({
      timezone: z.string().max(100).nullish().describe("An IANA zone. The default is this machine's."),
    }),
    result: z.object({
      iso: z.string(),
      epochMs: z.int(),
      epochS: z.int(),
      local: z.string(),
      utc: z.string(),
      components: z.object({
        year: z.int(),
        month: z.int(),
        day: z.int(),
        hours: z.int(),
        minutes: z.int(),
        seconds: z.int(),
        weekday: z.string(),
      }),
    }),
    plan({ timezone }) {
      const formats = formatsFor(timezone || undefined);
      return {
        summary: 'Look at the clock',
        effects: [],
        run() {
          const now = new Date();
          const parts = Object.fromEntries(formats.parts.formatToParts(now).map(({ type, value }) => [type, value]));
          return {
            iso: now.toISOString(),
            epochMs: now.getTime(),
            epochS: Math.floor(now.getTime() / 1000),
            local: formats.local.format(now),
            utc: now.toUTCString(),
            components: {
              year: Number(parts.year),
              month: Number(parts.month),
              day: Number(parts.day),
              hours: Number(parts.hour),
              minutes: Number(parts.minute),
              seconds: Number(parts.second),
              weekday: String(parts.weekday),
            },
          };
        },
      };
    },
  }),

  defineTool({
    name: 'time.sleep',
    description: 'Wait, for at most 30 seconds.',
    params: z.object({ ms: z.number().min(0) }),
    result: z.object({ sleptMs: z.number(), requestedMs: z.number(), capped: z.boolean() }),
    plan({ ms }, { signal }) {
      const sleptMs = Math.min(ms, MAX_SLEEP_MS);
      return {
        summary: `Wait ${sleptMs} ms`,
        effects: [],
        run: () => sleep(sleptMs, { sleptMs, requestedMs: ms, capped: ms > MAX_SLEEP_MS }, { signal }),
      };
    },
  }),
];
