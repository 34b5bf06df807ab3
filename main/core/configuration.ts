import type { Mode } from '../../shared/model/mode';
import { DEFAULT_SETTINGS, type Settings } from '../../shared/model/settings';
import { messageOf, refusal } from '../../shared/rpc/errors';
import { SettingsFile } from '../store/settings';
import type { Events } from './events';
import { checkFolder, fallbackWorkspace, isTooBroad } from './workspace-choice';

/** What holds for one run only, from flags or a library call. None of it is stored. */
export interface RunOptions {
  port?: number;
  lan?: boolean;
  /** The workspace, named outright. */
  cwd?: string;
  /** Where the command was typed: the workspace, unless that would be too much to hand over. */
  startedIn?: string;
  mode?: Mode;
  /** False is a ceiling. True is the owner's standing yes to commands. */
  shell?: boolean;
  /** False is a ceiling. */
  write?: boolean;
  /** Any others, such as the tunnel's and the phone's. */
  settings?: Partial<Settings>;
}

/** Lays this run's options over the stored settings, and publishes the result. */
export class Configuration {
  private readonly file: SettingsFile;
  private readonly overrides: Partial<Settings>;
  private runMode: Mode | undefined;

  constructor(
    private readonly events: Events,
    private readonly dataFolder: string,
    private readonly run: RunOptions,
  ) {
    this.file = new SettingsFile(dataFolder);
    this.runMode = run.mode;
    // A file that cannot be read may have held restrictions, so the fallback is the narrow one.
    if (this.file.damage !== null) this.file.values.defaultMode = 'read-only';
    const { port, lan, shell: allowShell, write: allowWrite } = run;
    this.overrides = Object.fromEntries(
      Object.entries({ ...run.settings, port, lan, allowShell, allowWrite }).filter(([, value]) => value !== undefined),
    );
    this.chooseWorkspace();
    this.publish();
  }

  /** The owner said yes to commands in advance. */
  get standingShell(): boolean {
    return this.run.shell === true;
  }

  /** Checks `changes`, and returns the step that saves and applies them. */
  prepare(changes: Partial<Settings>): () => void {
    const locked = this.events.state.lockedSettings.find((name) => name in changes);
    if (locked) throw refusal('locked_setting', `${locked} was switched off by a flag. Restart Gangway without it.`);
    const workspace = changes.workspace && checkFolder(changes.workspace, this.dataFolder);
    return () => {
      this.file.save(workspace ? { ...changes, workspace } : changes);
      for (const name of Object.keys(changes)) delete this.overrides[name as keyof Settings];
      if (changes.defaultMode) this.runMode = undefined;
      if (workspace) {
        this.events.set({ workspace, firstRun: false });
        this.events.report('workspace', null);
      }
      this.publish();
    };
  }

  private chooseWorkspace(): void {
    const { cwd, startedIn } = this.run;
    const named = cwd ?? (startedIn !== undefined && !isTooBroad(startedIn, this.dataFolder) ? startedIn : undefined);
    const workspace = named === undefined ? this.savedWorkspace() : checkFolder(named, this.dataFolder);
    this.events.set({ workspace: workspace ?? fallbackWorkspace(), firstRun: workspace === undefined });
  }

  private savedWorkspace(): string | undefined {
    const { workspace } = this.file.values;
    try {
      return workspace ? checkFolder(workspace, this.dataFolder) : undefined;
    } catch (error) {
      // Agents that come back expect the old folder, and must not carry on in another.
      this.events.set({ paused: true });
      this.events.report('workspace', `${messageOf(error)} Agents are paused until you resume them.`);
      return undefined;
    }
  }

  private publish(): void {
    const settings = { ...DEFAULT_SETTINGS, ...this.file.values, ...this.overrides };
    this.events.set({
      settings,
      defaultMode: this.runMode ?? settings.defaultMode,
      lockedSettings: (['allowShell', 'allowWrite'] as const).filter((name) => this.overrides[name] === false),
    });
    const { path, damage } = this.file;
    const advice =
      'The default mode is Read only meanwhile. Fix the file and restart, or change a setting to replace it (a copy is kept).';
    this.events.report('settings', damage === null ? null : `${path} is damaged (${damage}). ${advice}`);
  }
}
