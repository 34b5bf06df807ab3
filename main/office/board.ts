import { type ActivityLine, NO_OFFICE, type OfficeState } from '../../shared/model/office';
import { oneLine } from '../../shared/model/text';
import type { Events } from '../core/events';
import type { Secrets } from '../core/secrets';

const KEPT_LINES = 1000;
// Rises across workers, so that a view that follows one misses nothing of the next.
let lastLine = 0;

/** What the owner sees of a worker: its state, and the latest lines of what it did. All of it is masked here. */
export class Board {
  private readonly lines: ActivityLine[] = [];

  constructor(
    private readonly events: Events,
    private readonly secrets: Secrets,
    first: Partial<OfficeState>,
  ) {
    this.show({ ...NO_OFFICE, ...first });
  }

  get state(): OfficeState {
    return this.events.state.office;
  }

  show(changes: Partial<OfficeState> = {}): void {
    this.events.set({ office: { ...this.state, ...this.secrets.mask(changes), revision: this.state.revision + 1 } });
  }

  note(kind: ActivityLine['kind'], text: string, { task = null, failed = false }: Partial<ActivityLine> = {}): void {
    const line = {
      id: ++lastLine,
      time: Date.now(),
      kind,
      task,
      failed,
      text: oneLine(this.secrets.maskText(text), 500),
    };
    if (this.lines.push(line) > KEPT_LINES) this.lines.shift();
    this.show();
  }

  linesAfter(id: number): ActivityLine[] {
    return this.lines.filter((line) => line.id > id);
  }
}
