import { relative } from 'node:path';
import { builtFile, INSTALL_FOLDER, isWithin } from './folders';
import { IS_PACKAGED_APP } from './installation';

export interface Invocation {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/**
 * The AppImage that this runs from, whose contents are mounted only for this run.
 * Its variables alone prove nothing: they are also inherited from an editor that is an AppImage.
 */
export function ownAppImage(): { file: string; mount: string } | undefined {
  const { APPIMAGE: file, APPDIR: mount } = process.env;
  return file && mount && isWithin(mount, process.execPath) ? { file, mount } : undefined;
}

/** How to run this installation's command line, whatever is on PATH. In the tray app the executable is Electron. */
export function cliInvocation(...args: string[]): Invocation {
  const script = builtFile('main', 'cli.js');
  const env: Invocation['env'] = process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {};
  const image = ownAppImage();
  if (!image) return { command: process.execPath, args: [script, ...args], env };
  const load = `import(process.env.APPDIR + ${JSON.stringify(`/${relative(image.mount, script)}`)})`;
  // The switch takes the script's place among the arguments. Were it absent, the image might put it first, unknown to Node.
  return { command: image.file, args: ['-e', load, '--', '--no-sandbox', ...args], env };
}

/** How to open the tray app. Undefined under plain Node, or with no desktop to show it on. */
export function appInvocation(...flags: string[]): Pick<Invocation, 'command' | 'args'> | undefined {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (!process.versions.electron || (process.platform === 'linux' && !DISPLAY && !WAYLAND_DISPLAY)) return undefined;
  const checkout = IS_PACKAGED_APP ? [] : [INSTALL_FOLDER];
  // Chromium's sandbox refuses to run as root.
  const switches = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  return { command: ownAppImage()?.file ?? process.execPath, args: [...checkout, ...switches, ...flags] };
}
