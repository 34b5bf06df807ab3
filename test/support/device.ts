import { once } from 'node:events';
import { Agent, fetch } from 'undici';
import { WebSocket } from 'ws';
import { OwnerClient } from '../../shared/owner/client';

/** What the panel's page does in a browser that trusts the certificate `ca`. */
export function browserAt(url, ca) {
  const dispatcher = new Agent({ connect: { ca }, pipelining: 0 });
  return {
    fetch: (path, options) => fetch(new URL(path, url), { dispatcher, ...options }),
    async enrol(ticket, name = 'Phone') {
      return (await this.fetch('session', { method: 'POST', body: JSON.stringify({ ticket, name }) })).json();
    },
    async open(session, options) {
      const socket = new WebSocket(new URL('owner', url.replace('http', 'ws')), ['gangway', session], {
        ca,
        ...options,
      });
      const closed = new Promise((resolve) => socket.on('close', resolve));
      await once(socket, 'open');
      const client = new OwnerClient({
        send: (message) => socket.send(JSON.stringify(message)),
        listen: (onMessage, onClose) =>
          socket.on('message', (data) => onMessage(JSON.parse(data))).on('close', onClose),
        close: () => socket.close(),
      });
      return { call: (method, params) => client.call(method, params), closed };
    },
  };
}
