import { failure } from '../../../shared/rpc/errors';
import { READ_MS } from '../../terminal/feed';
import type { Handlers } from '../context';

export const terminalHandlers = {
  'terminals.open': async ({ cwd, ...request }, { terminals, events }, client) =>
    terminals.infoOf(await terminals.openForOwner({ ...request, cwd: cwd ?? events.state.workspace }, client)),
  'terminals.read': ({ id, cursor }, { terminals }, signal) =>
    terminals.get(id).session.console.feed.read(cursor, signal),
  'terminals.write'({ id, data }, { terminals }, client) {
    const { session, attachedTo } = terminals.get(id);
    if (attachedTo !== client || session.state.keyboard !== 'held') session.typeAsOwner(data);
  },
  'terminals.answer'({ id, secret }, { terminals }) {
    const { session } = terminals.get(id);
    if (session.phase !== 'password')
      throw failure('not_waiting', 'It is no longer asking for a password, so nothing was typed.');
    session.typeAsOwner(`${secret}\r`);
    if (session.state.keyboard === 'owner') session.handBack();
  },
  'terminals.resize'({ id, cols, rows, force }, { terminals }, signal) {
    const terminal = terminals.get(id);
    const isFree = terminal.openedBy === 'owner' && terminal.sizer?.aborted;
    if (terminal.sizer !== signal && !isFree && !force) return false;
    terminal.sizer = signal;
    terminal.session.resize({ cols, rows });
    return true;
  },
  'terminals.hold'({ id, held }, { terminals }) {
    const { session } = terminals.get(id);
    if (held) session.takeOver();
    else session.handBack();
  },
  'terminals.cancelInput': ({ id, inputId }, { terminals }) =>
    terminals.get(id).session.cancelInput('the owner cancelled it', inputId),
  'terminals.setAccess'({ id, access, agentId }, { terminals, events: { state } }) {
    if (agentId !== undefined && !(agentId in state.agents || agentId in state.conversations))
      throw failure('not_found', 'There is no such agent.');
    terminals.setAccess(id, access, agentId);
  },
  'terminals.close': ({ id }, { terminals }) => terminals.close(id),

  async 'jobs.read'({ id, offset }, { jobs }, signal) {
    const { job } = jobs.get(id);
    if (offset !== undefined) await job.untilPast(offset, READ_MS, signal);
    const latest = job.page();
    return offset === undefined || offset < latest.offset ? latest : job.page(offset);
  },
  'jobs.stop': ({ id }, { jobs }) => jobs.get(id).job.stop(),
  'jobs.dismiss': ({ id }, { jobs }) => jobs.remove(id),
} satisfies Partial<Handlers>;
