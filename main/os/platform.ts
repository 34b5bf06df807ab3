const NAMES: Partial<Record<NodeJS.Platform, string>> = {
  linux: 'Linux',
  darwin: 'macOS',
  win32: 'Windows',
  android: 'Android (Termux)',
  freebsd: 'FreeBSD',
  openbsd: 'OpenBSD',
};

export function platformLabel(): string {
  return `${NAMES[process.platform] ?? process.platform} (${process.arch})`;
}
