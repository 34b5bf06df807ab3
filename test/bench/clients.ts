// The same thin client for every side, so that none gains from a better one.
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { WebSocket } from 'ws';
import { decodeFrame } from '../../main/doors/binary-frames';
import { splitLines } from '../../main/os/lines';

function rpc(send) {
  const pending = new Map();
  let lastId = 0;
  return {
    receive({ id, result, error }) {
      const call = pending.get(id);
      pending.delete(id);
      if (error) call?.reject(new Error(error.message));
      else call?.resolve(result);
    },
    call: (method, params = {}) =>
      new Promise((resolve, reject) => {
        pending.set(++lastId, { resolve, reject });
        send(JSON.stringify({ jsonrpc: '2.0', id: lastId, method, params }));
      }),
  };
}

export async function overWebSocket(url, auth) {
  const socket = new WebSocket(url, { perMessageDeflate: false });
  await once(socket, 'open');
  const { call, receive } = rpc((text) => socket.send(text));
  socket.on('error', () => {});
  socket.on('message', (data, isBinary) => receive(isBinary ? decodeFrame(data) : JSON.parse(data.toString())));
  return { call, ...(auth && (await call('auth', auth))) };
}

async function asMcp(call, notify) {
  await call('initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'bench', version: '1' },
  });
  await notify(JSON.stringify({ jsonrpc: '2.0', method: 'notifications/initialized' }));
  return {
    call,
    async tool(name, args) {
      const { content, isError } = await call('tools/call', { name, arguments: args });
      if (isError) throw new Error(content[0].text);
      return content[0].text;
    },
  };
}

export function overStdio({ stdin, stdout }) {
  const send = (text) => stdin.write(`${text}\n`);
  const { call, receive } = rpc(send);
  splitLines(stdout, (line) => receive(JSON.parse(line)));
  return asMcp(call, send);
}

export function overHttp(url, token) {
  const agent = new Agent({ keepAlive: true });
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    'mcp-protocol-version': '2025-06-18',
  };
  const send = (text) =>
    request(url, { method: 'POST', agent, headers }, (response) => {
      const chunks = [];
      response.on('data', (chunk) => chunks.push(chunk));
      response.on('end', () => {
        const body = Buffer.concat(chunks).toString();
        if (body) receive(JSON.parse(body.slice(body.indexOf('{'))));
      });
    }).end(text);
  const { call, receive } = rpc(send);
  return asMcp(call, send);
}
