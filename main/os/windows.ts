import { win32 } from 'node:path';

export const WINDOWS_FOLDER: string = process.env.SystemRoot ?? 'C:\\Windows';

/** Windows looks for a bare name in the working folder first, where an agent may have left a program of its own. */
export function windowsProgram(path: string): string {
  return win32.join(WINDOWS_FOLDER, path);
}
