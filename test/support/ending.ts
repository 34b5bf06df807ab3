let register;

/** Vitest and Playwright cannot share a process, so each says here how a test's clean-up is registered. */
export function cleanUpThrough(given) {
  register = given;
}

export function atTestEnd(step) {
  register(step);
}
