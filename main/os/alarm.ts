// How late an alarm can be once the computer has woken.
const CHECK_MS = 2000;

/** Calls `ring` when the clock shows `time`. A plain timer stands still while the computer sleeps. Returns the way to cancel. */
export function setAlarm(time: number, ring: () => void): () => void {
  let timer: NodeJS.Timeout;
  const wait = (left: number): void => {
    // Counted down as well, so that setting the clock back does not put it off.
    if (left <= CHECK_MS) timer = setTimeout(ring, Math.max(left, 0));
    else timer = setTimeout(() => wait(Math.min(left - CHECK_MS, time - Date.now())), CHECK_MS);
  };
  wait(time - Date.now());
  return () => clearTimeout(timer);
}
