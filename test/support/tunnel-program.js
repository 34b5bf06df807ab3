// Stands in for cloudflared, ngrok or tailscale: takes that program's arguments, prints what it prints, and carries
// TLS on loopback to the port that it was given. Arguments: its folder, its name, then the program's own.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { splice } from './clis/splice.js';

const [folder, name, ...args] = process.argv.slice(2);
const logged = (level, text) => console.error(`2027-01-01T00:00:00Z ${level} ${text}`);
const record = (fields) => console.log(JSON.stringify({ t: '2027-01-01T00:00:00Z', ...fields }));

const { usage, announce, complain } = {
  cloudflared: {
    usage: /^tunnel .*--url http:\/\/127\.0\.0\.1:(\d+)$/,
    announce(url) {
      logged('INF', 'These tunnels are subject to terms of use (https://terms.example/).');
      logged('INF', `|  ${url}      |`);
      logged('INF', 'Registered tunnel connection connIndex=0');
    },
    complain: (text) => console.error(text),
  },
  ngrok: {
    usage: /^http 127\.0\.0\.1:(\d+) .*--log=stdout --log-format=json$/,
    announce: (url) => record({ lvl: 'info', msg: 'started tunnel', url }),
    complain: (err) => record({ lvl: 'crit', msg: 'command failed', err }),
  },
  tailscale: {
    usage: /^funnel (\d+)$/,
    announce: (url) => console.log(`Available on the internet:\n\n${url}/\n|-- proxy http://127.0.0.1:1\n`),
    complain: (text) => console.error(text),
  },
}[name];

if (existsSync(join(folder, 'trouble'))) {
  complain(readFileSync(join(folder, 'trouble'), 'utf8'));
  process.exit(1);
}
const port = Number(usage.exec(args.join(' '))[1]);
const pem = readFileSync(join(folder, 'phone.pem'));
const server = createServer({ cert: pem, key: pem }, (client) => splice(client, connect(port, '127.0.0.1')));
server.listen(0, '127.0.0.1', () => {
  writeFileSync(join(folder, 'pid'), String(process.pid));
  announce(`https://127.0.0.1:${server.address().port}`);
});
