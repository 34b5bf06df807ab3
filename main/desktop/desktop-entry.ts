/** One argument of an Exec key, which is unescaped twice: as a string value, then as a quoted argument. */
function quote(argument: string): string {
  const quoted = `"${argument.replace(/["`$\\]/g, '\\$&').replaceAll('%', '%%')}"`;
  return quoted.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
}

/** A freedesktop.org entry that runs `command` when the owner logs in. */
export function autostartEntry(command: string[]): string {
  const exec = command.map(quote).join(' ');
  return ['[Desktop Entry]', 'Type=Application', 'Name=Gangway', 'Icon=gangway', `Exec=${exec}`, ''].join('\n');
}
