/** Null in the state unless this is a tray app that was built with a feed. */
export interface UpdateState {
  /** A newer version that the feed offers. */
  available: string | null;
  installing: boolean;
  /** Why the last check or installation failed. */
  error: string | null;
}

export function isNewer(version: string, than: string): boolean {
  const [[release = '', trial], [otherRelease = '', otherTrial]] = [version.split(/-(.*)/), than.split(/-(.*)/)];
  const compare = new Intl.Collator('en', { numeric: true }).compare;
  if (release !== otherRelease) return compare(release, otherRelease) > 0;
  // 1.0.0-beta.2 comes before 1.0.0.
  return otherTrial !== undefined && (trial === undefined || compare(trial, otherTrial) > 0);
}
