import { copyFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Settings, settingsSchema } from '../../shared/model/settings';
import { messageOf } from '../../shared/rpc/errors';
import { isMissing } from '../os/errno';

/** The settings that the owner has chosen. Those left out follow the defaults. */
export class SettingsFile {
  readonly path: string;
  /** What is wrong with the file, which stays as it is until the next save. */
  damage: string | null = null;
  values: Partial<Settings> = {};

  constructor(dataFolder: string) {
    this.path = join(dataFolder, 'settings.json');
    try {
      this.load(JSON.parse(new TextDecoder().decode(readFileSync(this.path))));
    } catch (error) {
      if (!isMissing(error)) this.damage = messageOf(error);
    }
  }

  /** A damaged file is kept beside the new one. */
  save(changes: Partial<Settings>): void {
    if (this.damage !== null) copyFileSync(this.path, `${this.path}.damaged-${Date.now()}`);
    const values = { ...this.values, ...changes };
    writeFileSync(`${this.path}.new`, `${JSON.stringify(values, null, 2)}\n`, { mode: 0o600, flush: true });
    renameSync(`${this.path}.new`, this.path);
    this.values = values;
    this.damage = null;
  }

  private load(json: unknown): void {
    if (typeof json !== 'object' || json === null || Array.isArray(json)) throw new Error('it must hold a JSON object');
    const faults: string[] = [];
    const schema = settingsSchema.partial().strict();
    // One at a time, so that a mistake in one setting does not cost the others.
    for (const [name, value] of Object.entries(json)) {
      const parsed = schema.safeParse({ [name]: value });
      if (parsed.success) Object.assign(this.values, parsed.data);
      else faults.push(`"${name}": ${parsed.error.issues[0]?.message}`);
    }
    if (faults.length > 0) this.damage = faults.join('; ');
  }
}
