import { NO_OFFICE } from '../../shared/model/office';
import { DEFAULT_SETTINGS } from '../../shared/model/settings';
import { type OwnerEvent, type OwnerState, reduce } from '../../shared/owner/state';

interface Subscriber {
  onEvent(event: OwnerEvent): void;
  /** A person can answer through it. */
  attends: boolean;
}

/** Holds the owner's view of the host. Each part publishes its own slice, and may read any other. */
export class Events {
  private readonly subscribers = new Set<Subscriber>();
  private current: OwnerState = {
    server: { listening: false, lan: false, port: 0, urls: [], error: null },
    publicUrl: null,
    tunnel: { status: 'off', program: null, detail: null },
    phone: { urls: [], fingerprint: null, error: null },
    devices: [],
    update: null,
    pairing: { open: false, reason: 'Gangway is starting.' },
    paused: false,
    workspace: '',
    firstRun: false,
    sandbox: { on: null, detail: 'Checking whether it can run here.' },
    settings: DEFAULT_SETTINGS,
    lockedSettings: [],
    defaultMode: 'read-only',
    problems: {},
    agents: {},
    threads: {},
    conversations: {},
    ownRules: [],
    mcpServers: [],
    watches: [],
    terminals: {},
    jobs: {},
    office: NO_OFFICE,
    approvals: [],
    questions: [],
    logRevision: 0,
  };

  get state(): OwnerState {
    return this.current;
  }

  /** Whether anyone is there to be asked. */
  get attended(): boolean {
    return [...this.subscribers].some(({ attends }) => attends);
  }

  publish(event: OwnerEvent): void {
    this.current = reduce(this.current, event);
    for (const subscriber of this.subscribers) subscriber.onEvent(event);
  }

  set(patch: Partial<OwnerState>): void {
    this.publish({ type: 'set', patch });
  }

  /** Shows a fault to the owner until it is reported again as null. */
  report(topic: string, message: string | null): void {
    if ((this.current.problems[topic] ?? null) !== message) this.publish({ type: 'problem', topic, message });
  }

  /** Returns the way to unsubscribe. `onEvent` must not publish. */
  subscribe(onEvent: (event: OwnerEvent) => void, attends = false): () => void {
    const subscriber = { onEvent, attends };
    this.subscribers.add(subscriber);
    return () => this.subscribers.delete(subscriber);
  }
}
