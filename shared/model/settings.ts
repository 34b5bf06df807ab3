import { z } from 'zod';
import { workerChoice } from './office';
import { PROVIDER_IDS } from './provider';
import { PHONE_ROUTES, publicUrlSchema, TUNNEL_PROGRAMS } from './remote';
import { DEFAULT_TERMINAL_SETTINGS, terminalSettings } from './terminal-settings';

export const baseUrlSchema = z
  .string()
  .trim()
  .pipe(z.url({ protocol: /^https?$/, error: 'an address starts with http:// or https://' }));

function isFreeRunnerName(name: string): boolean {
  return /^(?!(builtin|claude|codex)$)[a-z\d][a-z\d-]{0,39}$/.test(name);
}

export const settingsSchema = z.object({
  port: z.int().min(0).max(65_535),
  lan: z.boolean(),
  codeLength: z.literal([4, 6, 8]),
  tunnel: z.boolean(),
  tunnelProgram: z.enum(['auto', ...TUNNEL_PROGRAMS]),
  /** The address of a tunnel that the owner runs by hand. */
  publicUrl: publicUrlSchema.nullable(),
  phone: z.boolean(),
  phoneRoute: z.enum(PHONE_ROUTES),
  phonePort: z.int().min(0).max(65_535),
  /** The paths of two PEM files. Null uses a generated certificate. */
  phoneCertificate: z.object({ cert: z.string().min(1), key: z.string().min(1) }).nullable(),
  /** Null until the owner has chosen one. */
  workspace: z.string().min(1).nullable(),
  /** Full access is never stored: it lasts for a set time, or for one run. */
  defaultMode: z.enum(['read-only', 'auto']),
  allowShell: z.boolean(),
  allowWrite: z.boolean(),
  /** Variables that agents get although they look like credentials. */
  passEnv: z.array(z.string().regex(/^[^\s=$\p{C}]+$/u, 'give one name, such as NPM_TOKEN, without its value')),
  /** The built-in agent's, as `provider/model`. */
  model: z.string().trim().min(1).max(200).nullable(),
  /** In place of a provider's usual address. */
  baseUrls: z.partialRecord(z.enum(PROVIDER_IDS), baseUrlSchema),
  /** Agents that speak the Agent Client Protocol: from each one's name as a runner to its command line. */
  acpAgents: z
    .record(z.string(), z.string().trim().min(1).max(4000))
    .refine(
      (agents) => Object.keys(agents).every(isFreeRunnerName),
      'a name is up to 40 of a-z, 0-9 and -, and not builtin, claude or codex',
    ),
  /** The worker of the Office switch, with a digest of its files as they were when it was last switched on. */
  officeWorker: workerChoice.extend({ on: z.boolean(), digest: z.string() }).nullable(),
  theme: z.enum(['system', 'light', 'dark']),
  ...terminalSettings.shape,
});

export type Settings = z.infer<typeof settingsSchema>;

export const DEFAULT_SETTINGS: Settings = {
  port: 7777,
  lan: false,
  codeLength: 6,
  tunnel: false,
  tunnelProgram: 'auto',
  publicUrl: null,
  phone: false,
  phoneRoute: 'network',
  phonePort: 7778,
  phoneCertificate: null,
  workspace: null,
  defaultMode: 'auto',
  allowShell: true,
  allowWrite: true,
  passEnv: [],
  model: null,
  baseUrls: {},
  acpAgents: {},
  officeWorker: null,
  theme: 'system',
  ...DEFAULT_TERMINAL_SETTINGS,
};
