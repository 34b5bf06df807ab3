import { failure } from '../../../shared/rpc/errors';
import { builtFile } from '../../os/folders';
import type { Launcher } from '../../os/launcher';
import { run } from '../../os/run';
import { systemProgram } from '../../os/system-program';
import type { Page } from './page';

const TIMEOUT_MS = 20_000;

/** HTML is converted in a process of its own, since a large page takes seconds and a hostile one for ever. */
export async function asMarkdown(
  { url, text, isHtml }: Page,
  launcher: Launcher,
  signal: AbortSignal,
): Promise<string> {
  if (!isHtml) return text;
  const args = ['--max-old-space-size=1024', builtFile('main', 'markdown.js'), url];
  const spec = systemProgram({ file: process.execPath, args });
  // In the tray app the executable is Electron, which this turns into plain Node.
  const env = { ...spec.env, ELECTRON_RUN_AS_NODE: '1' };
  const { exitCode, stdout } = await run(launcher, { ...spec, env, stdin: text }, { timeoutMs: TIMEOUT_MS, signal });
  if (exitCode === 0) return stdout;
  throw failure('too_complex', 'That page is too large or too deeply nested to turn into Markdown. Fetch it as HTML.');
}
