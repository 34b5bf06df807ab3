/** From narrowest to widest. */
export const MODES = ['read-only', 'auto', 'full-access'] as const;

export type Mode = (typeof MODES)[number];

export const MODE_NAMES: Record<Mode, string> = {
  'read-only': 'Read only',
  auto: 'Auto',
  'full-access': 'Full access',
};

export function isNarrower(mode: Mode, than: Mode): boolean {
  return MODES.indexOf(mode) < MODES.indexOf(than);
}
