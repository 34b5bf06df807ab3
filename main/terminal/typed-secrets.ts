import { Secrets } from '../core/secrets';

// Masking anything shorter would garble the screen, and give it away by what went missing.
const MIN_LENGTH = 4;

/** Follows what the owner types at password prompts, so that it can be masked if the program prints it. */
export class TypedSecrets {
  private readonly secrets = new Secrets();
  private line: string[] = [];

  constructor(private readonly onSecret?: (secret: string) => void) {}

  follow(keys: string): void {
    for (const key of keys) {
      if (key === '\r' || key === '\n') this.endLine();
      else if (key === '\x7f' || key === '\b') this.line.pop();
      else if (key === '\x15' || key === '\x03') this.line = [];
      else this.line.push(key);
    }
  }

  mask(text: string): string {
    return this.secrets.maskText(text);
  }

  private endLine(): void {
    const secret = this.line.splice(0).join('');
    if (secret.length < MIN_LENGTH) return;
    this.secrets.add('PASSWORD', secret);
    this.onSecret?.(secret);
  }
}
