import type { Launcher } from '../os/launcher';
import { launchEnvironment, loginEnvironment } from '../os/login-environment';
import type { Environment } from '../os/spawner/protocol';
import type { Overlay } from './caller';
import { credentialIn } from './credentials';
import type { Events } from './events';
import type { Secrets } from './secrets';

/** The owner's environment, and the scrubbed one that agents get. Nothing here changes `process.env`. */
export class Environments {
  private login: Promise<Environment> | undefined;
  private scrubbed: { passEnv: string[]; env: Environment } | undefined;

  constructor(
    private readonly launcher: Launcher,
    private readonly events: Events,
    private readonly secrets: Secrets,
  ) {
    secrets.learn(launchEnvironment());
  }

  /** The owner's login shell is asked once, when this is first needed. */
  forOwner(): Promise<Environment> {
    return (this.login ??= loginEnvironment(this.launcher).then((env) => {
      this.secrets.learn(env);
      return env;
    }));
  }

  async forAgent(overlay: Overlay): Promise<Environment> {
    const base = this.withoutCredentials(await this.forOwner());
    if (Object.keys(overlay).length === 0) return base;
    return Object.fromEntries(
      Object.entries({ ...base, ...overlay }).filter((entry): entry is [string, string] => entry[1] !== null),
    );
  }

  private withoutCredentials(owner: Environment): Environment {
    const { passEnv } = this.events.state.settings;
    if (this.scrubbed?.passEnv !== passEnv) {
      const kept = Object.entries(owner).filter(
        ([name, value]) => passEnv.includes(name) || credentialIn(name, value) === undefined,
      );
      this.scrubbed = { passEnv, env: Object.fromEntries(kept) };
    }
    return this.scrubbed.env;
  }
}
