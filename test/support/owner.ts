import { EventEmitter, once } from 'node:events';

/** Subscribes an owner client, and lets a test wait for its state to be a certain way. */
export async function watch(client, { attends = true } = {}) {
  const changes = new EventEmitter().setMaxListeners(0);
  const owner = {
    state: null,
    call: (method, params) => client.call(method, params),
    close: () => client.close(),
    /** Gives the first truthy value of `pick`, now or after some event. */
    async until(pick) {
      for (;;) {
        const found = owner.state && pick(owner.state);
        if (found) return found;
        await once(changes, 'change');
      }
    },
    /** Waits for an approval, answers it, and gives it back. */
    async answer(answer, message) {
      const approval = await owner.until((state) => state.approvals[0]);
      await client.call('approvals.answer', { id: approval.id, answer, message });
      return approval;
    },
  };
  client.subscribe(
    (state) => {
      owner.state = state;
      changes.emit('change');
    },
    { attends },
  );
  await owner.until(() => true);
  return owner;
}
