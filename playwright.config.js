// A test file runs against both the tray app and a browser on the headless host, unless its name picks one:
// NAME.electron.spec.ts or NAME.chromium.spec.ts. Build first; the tray app needs a desktop (build/with-desktop).
export default {
  testDir: 'test/e2e',
  // They share one desktop: its tray, its notifications and its keyboard.
  workers: 1,
  // Generous, because a limit here only catches a hang.
  timeout: 180_000,
  expect: { timeout: 45_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  projects: [
    { name: 'electron', testIgnore: '*.chromium.spec.ts' },
    { name: 'chromium', testIgnore: '*.electron.spec.ts' },
  ],
};
