// Pairs with Gangway, looks around the workspace and reports to the owner.
//
//   node examples/node-agent.js ws://127.0.0.1:7777 123456
import { once } from 'node:events';
import { WebSocket } from 'ws';

const [url, code] = process.argv.slice(2);
if (!code) {
  console.error('Usage: node node-agent.js URL CODE');
  process.exit(2);
}

const socket = new WebSocket(url);
const waiting = new Map();
let lastId = 0;

// Replies can come in any order, so each is matched to its call by id.
socket.on('message', (data) => {
  const { id, result, error } = JSON.parse(String(data));
  const call = waiting.get(id);
  waiting.delete(id);
  if (error) call?.reject(new Error(error.message));
  else call?.resolve(result);
});
socket.on('close', () => {
  for (const { reject } of waiting.values()) reject(new Error('Gangway closed the connection.'));
});

function call(method, params = {}) {
  return new Promise((resolve, reject) => {
    waiting.set(++lastId, { resolve, reject });
    socket.send(JSON.stringify({ jsonrpc: '2.0', id: lastId, method, params }));
  });
}

try {
  await once(socket, 'open');
  // The result has a `token`. Keep it, and send { token } next time in place of the code.
  await call('auth', { code, agentId: 'node-example' });
  const { entries } = await call('fs.list', { path: '.' });
  const { stdout } = await call('shell.exec', { command: 'pwd' });
  const report = `I am in ${stdout.trim()}, which holds ${entries.length} entries.`;
  await call('agent.message', { text: report, level: 'success' });
  console.log(report);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  socket.close();
}
