import { EventEmitter, once } from 'node:events';
import { WebSocket } from 'ws';
import { decodeFrame } from '../../main/doors/binary-frames';

/** A real WebSocket client. A failed call rejects with an Error that has the wire's `code` and `reason`. */
export async function connect(url, options = {}) {
  const socket = new WebSocket(url, options);
  const pending = new Map();
  const notifications = new EventEmitter();
  let lastId = 0;

  socket.on('message', (data, isBinary) => {
    const message = isBinary ? decodeFrame(data) : JSON.parse(String(data));
    if (message.method) notifications.emit(message.method, message.params);
    const call = pending.get(message.id);
    pending.delete(message.id);
    if (!message.error) call?.resolve(message.result);
    else
      call?.reject(
        Object.assign(new Error(message.error.message), {
          code: message.error.code,
          reason: message.error.data.reason,
        }),
      );
  });
  const closed = new Promise((resolve) => {
    socket.on('close', (code) => {
      for (const call of pending.values())
        call.reject(Object.assign(new Error(`Closed with ${code}`), { reason: 'closed' }));
      resolve(code);
    });
  });
  await once(socket, 'open');
  socket.on('error', () => {});

  return {
    socket,
    notifications,
    /** Settles with the close code. */
    closed,
    call(method, params) {
      return new Promise((resolve, reject) => {
        pending.set(`call-${++lastId}`, { resolve, reject });
        socket.send(
          JSON.stringify({ jsonrpc: '2.0', id: `call-${lastId}`, method, params }),
          (error) => error && reject(error),
        );
      });
    },
    /** Sends text as it is, and gives the next message. */
    async exchange(text) {
      const reply = once(socket, 'message');
      socket.send(text);
      return JSON.parse(String((await reply)[0]));
    },
    close() {
      socket.close();
      return closed;
    },
  };
}

export async function pair(url, auth) {
  const agent = await connect(url);
  const { token } = await agent.call('auth', auth);
  return Object.assign(agent, { token });
}
