import type { Key } from 'node:readline';
import type { ApprovalAnswer } from '../../../shared/model/approval';
import { ARMING_MS } from '../../../shared/model/approval-text';
import type { Settings } from '../../../shared/model/settings';
import type { OwnerClient } from '../../../shared/owner/client';
import { compose, stepThread } from './chat';
import { editLine } from './editor';
import { FIELDS } from './fields';
import { edit, type Editor, flash, screen, showFailure, TABS, update } from './store';

type Actions = Record<string, () => unknown>;

const PAGE = 10;

/** `direction` is -1 for a view that starts at its end, as a log does. */
function scrolling(direction: 1 | -1): Actions {
  const by = (lines: number) => () =>
    update(({ scroll, maxScroll }) => ({ scroll: Math.max(0, Math.min(maxScroll, scroll + lines * direction)) }));
  return { up: by(-1), down: by(1), pageup: by(-PAGE), pagedown: by(PAGE), home: by(-Infinity), end: by(Infinity) };
}

/** The settings as the form shows them: this run's workspace and port need not be the saved ones. */
export function shownSettings({ draft, host } = screen()): Settings {
  return draft ?? { ...host.settings, workspace: host.workspace };
}

/** Turns keys into changes of the screen and calls to the host. */
export class Keys {
  private pasted: string | null = null;

  constructor(
    private readonly owner: OwnerClient,
    private readonly quit: (why?: 'update') => void,
  ) {}

  press(key: Key): void {
    if (key.name === 'paste-start' || this.pasted !== null) return this.paste(key);
    if (key.ctrl && key.name === 'c') return this.quit();
    const { editor, flash: shown } = screen();
    if (shown) update({ flash: null });
    if (editor) return this.type(editor, key);
    if (key.ctrl || (key.meta && key.name !== 'escape')) return;
    const action = this.actions()[key.name === 'tab' && key.shift ? 'backtab' : (key.name ?? '')];
    (async () => action?.())().catch(showFailure);
  }

  /** Pasted text goes into the open line or nowhere. It is never taken for shortcuts, or for Enter. */
  private paste({ name, sequence = '' }: Key): void {
    if (name === 'paste-start') this.pasted = '';
    else if (name !== 'paste-end') this.pasted += sequence;
    else {
      const text = (this.pasted ?? '').replace(/\r\n?/g, '\n');
      this.pasted = null;
      update(({ editor }) => ({ editor: editor && { ...editor, before: editor.before + text } }));
    }
  }

  private type(editor: Editor, key: Key): void {
    if (key.name === 'escape') return update({ editor: null });
    if (key.name === 'pageup' || key.name === 'pagedown') return void this.actions()[key.name]?.();
    if (key.name !== 'return' && key.name !== 'enter')
      return update({ editor: { ...editor, ...editLine(editor, key) } });
    update({ editor: null });
    editor.submit(editor.before + editor.after).catch((error: unknown) => {
      // What was typed is given back.
      update((now) => ({ editor: now.editor ?? editor }));
      showFailure(error);
    });
  }

  private actions(): Actions {
    const { draft, review, tab } = screen();
    if (draft) return this.firstRun(draft);
    if (review) return this.reviewing(review);
    const everywhere = { ...scrolling(tab === 'Chat' || tab === 'Logs' ? -1 : 1), ...this.everywhere() };
    if (tab === 'Settings')
      return { ...everywhere, ...this.form(), l: () => this.change({ lan: !shownSettings().lan }) };
    if (tab !== 'Chat') return everywhere;
    const [previous, next] = [() => stepThread(-1), () => stepThread(1)];
    return { ...everywhere, return: () => compose(this.owner), left: previous, right: next, tab: next };
  }

  private everywhere(): Actions {
    const { owner } = this;
    const { host, newVersion } = screen();
    const { server, paused, approvals } = host;
    return {
      ...Object.fromEntries(TABS.map((tab, index) => [index + 1, () => update({ tab, scroll: 0 })])),
      r: () => owner.call('pairing.regenerate').then(() => flash('The pairing code has been replaced.')),
      s: () => owner.call(server.listening ? 'server.stop' : 'server.start'),
      p: () => owner.call('agents.pause', { paused: !paused }),
      o: () => owner.call('panel.link').then(({ url }) => flash(`The panel, by a link that works once:\n${url}`)),
      v: () => approvals[0] && this.openReview(approvals[0].id),
      u: () => newVersion && this.quit('update'),
      x: () => update({ newVersion: null }),
      q: this.quit,
    };
  }

  private openReview(id: string): void {
    const review = { id, armed: false };
    update({ review, scroll: 0 });
    setTimeout(() => screen().review === review && update({ review: { id, armed: true } }), ARMING_MS).unref();
  }

  /** An answer leads back to the tab and not to the next approval, so that a held key cannot allow a second. */
  private reviewing({ id, armed }: { id: string; armed: boolean }): Actions {
    const leave = (): void => update({ review: null, scroll: 0 });
    const answer = async (given: ApprovalAnswer, message?: string): Promise<void> => {
      await this.owner.call('approvals.answer', { id, answer: given, message });
      leave();
      flash(given === 'no' ? 'Denied.' : 'Allowed.');
    };
    const answers = {
      y: () => answer('once'),
      a: () => answer('always'),
      n: () => edit('Deny, and say why (optional)', '', (why) => answer('no', why.trim() || undefined)),
    };
    return { ...scrolling(1), escape: leave, ...(armed && answers) };
  }

  private form(): Actions {
    const step = (by: number) => () => update(({ field }) => ({ field: (field + by + FIELDS.length) % FIELDS.length }));
    const activate = (): unknown => {
      const field = FIELDS[screen().field];
      if (!field) return;
      if ('next' in field) return this.change(field.next(shownSettings()));
      return edit(field.label, field.show(shownSettings()), async (text) => this.change(field.parse(text)));
    };
    return { tab: step(1), down: step(1), backtab: step(-1), up: step(-1), return: activate, space: activate };
  }

  private async change(changes: Partial<Settings>): Promise<void> {
    const { draft } = screen();
    if (draft) update({ draft: { ...draft, ...changes } });
    else await this.owner.call('settings.update', changes);
  }

  private firstRun(draft: Settings): Actions {
    const set = (changes: Partial<Settings>) => () => this.change(changes);
    return {
      ...this.form(),
      l: set({ lan: false }),
      n: set({ lan: true }),
      4: set({ codeLength: 4 }),
      6: set({ codeLength: 6 }),
      8: set({ codeLength: 8 }),
      s: () => this.save(draft),
      q: this.quit,
      escape: this.quit,
    };
  }

  /** Only what the owner changed is saved, so that this run's flags stay this run's. */
  private async save(draft: Settings): Promise<void> {
    const { settings } = await this.owner.call('host.state');
    const changed = Object.entries(draft).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(settings[name as keyof Settings]),
    );
    await this.owner.call('settings.update', { ...Object.fromEntries(changed), workspace: draft.workspace });
    await this.owner.call('server.start');
    update({ draft: null, field: 0, host: await this.owner.call('host.state') });
  }
}
