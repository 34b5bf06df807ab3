// `npm test`: installs, builds, runs every suite that this machine can, and names the rest.
// With --all, a test that did not run is a failure. Other arguments choose among Vitest's files.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, relative } from 'node:path';
import { findElectron, installAndBuild, root, run } from './checkout.js';

const all = process.argv.includes('--all');
const filters = process.argv.slice(2).filter((arg) => arg !== '--all');
const notRun = [];
const failed = [];

/** Runs `suite` with a path for its JSON report, and gives that report. */
function withReport(name, suite) {
  const folder = mkdtempSync(join(tmpdir(), 'gangway-report-'));
  const report = join(folder, 'report.json');
  try {
    if (suite(report) !== 0) failed.push(name);
    return existsSync(report) ? JSON.parse(readFileSync(report, 'utf8')) : null;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function runVitest() {
  const args = ['node_modules/vitest/vitest.mjs', 'run', '--reporter=default', '--reporter=json', ...filters];
  const report = withReport('Vitest', (path) => run(process.execPath, [...args, `--outputFile.json=${path}`]));
  for (const { name, assertionResults } of report?.testResults ?? []) {
    const skipped = assertionResults.filter(({ status }) => status !== 'passed' && status !== 'failed');
    if (skipped.length > 0) notRun.push(`${skipped.length} of the tests in ${relative(root, name)}`);
  }
}

function hasChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  return Boolean(process.env.CHROMIUM_PATH) || folders.some((at) => names.some((name) => existsSync(join(at, name))));
}

function runPlaywright() {
  const desktop = join(root, 'build/with-desktop');
  const hasDesktop = process.platform === 'linux' && spawnSync(desktop, ['--check']).status === 0;
  const projects = [];
  if (hasChromium()) projects.push('chromium');
  else notRun.push('The web panel in a browser: no Chromium is on PATH');
  if (!hasDesktop) notRun.push('The tray app: it needs Linux and the test desktop (build/debian-packages.txt)');
  else if (!findElectron()) notRun.push('The tray app: Electron could not be downloaded, or cannot run here');
  else projects.push('electron');
  if (projects.length === 0) return;

  const args = ['node_modules/@playwright/test/cli.js', 'test', '--reporter=list,json'];
  const command = [process.execPath, ...args, ...projects.map((name) => `--project=${name}`)];
  const [program, ...rest] = hasDesktop ? [desktop, ...command] : command;
  const report = withReport('Playwright', (path) =>
    run(program, rest, { env: { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: path } }),
  );
  if (report?.stats.skipped > 0) notRun.push(`${report.stats.skipped} of the end-to-end tests`);
}

installAndBuild();
runVitest();
if (filters.length === 0) runPlaywright();

if (notRun.length > 0) console.log(`\nNot run on this machine:\n${notRun.map((what) => `  ${what}\n`).join('')}`);
if (failed.length > 0) console.log(`Failed: ${failed.join(', ')}`);
process.exit(failed.length > 0 || (all && notRun.length > 0) ? 1 : 0);
