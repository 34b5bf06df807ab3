export const AT_LOGIN = '--at-login';

// Switches meant for Chromium, or added by the system or the installer. They are listed, not guessed,
// so that a mistyped flag of ours (--disable-shell) is refused instead of being passed over.
const FOREIGN =
  /^(-psn_|--(no-sandbox$|updated$|inspect|remote-debugging-|ozone-platform|gtk-version=|password-store=|lang=|proxy-|use-(gl|angle)=|force-(device-scale-factor|renderer-accessibility)|enable-(features|logging|wayland-ime)|disable-(features|gpu|dev-shm-usage|setuid-sandbox)))/;

/** Separates the flags that the app shares with `gangway start` from the rest of its command line. */
export function splitArguments(argv: string[], packaged: boolean): { atLogin: boolean; flags: string[] } {
  const ours = argv.slice(1).filter((arg) => arg !== AT_LOGIN && !FOREIGN.test(arg));
  // From a checkout, Electron's first argument is the app's folder.
  return { atLogin: argv.includes(AT_LOGIN), flags: packaged ? ours : ours.slice(1) };
}
