import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { commandEffects } from '../../main/core/command/effects';
import { BUILTINS, PROGRAMS } from '../../main/core/command/readers';
import { Workspace } from '../../main/core/workspace';
import { commitAll, writeFiles } from '../support/folders';
import { runs } from '../support/fuzz';
import { startPaired, tempFolder } from '../support/host';
import { httpAddress } from '../support/mcp';
import { startSandboxed } from '../support/sandbox';

const from = (words) => fc.constantFrom(...words.split(' '));
const CODES = [-32700, -32600, -32601, -32602, -32603, -32000, -32001, -32002, -32003];
// What a fault in the code sounds like, as against an error that was written for the caller.
const SLIP = /undefined|is not a function|cannot read|ERR_|must be of type|out of range|call stack|\[object /i;

describe('JSON-RPC', () => {
  // Nothing that waits, or that would reach past the workspace if it were let through.
  const FUZZED = /^(fs|search|git|env|crypto|sys|job|terminal)\.|^(time\.now|agent\.(message|progress|notify|whoami))$/;
  const text = fc.oneof(
    from('a.txt src src/b . .. / * ** HEAD HEAD~ -x --help __proto__ constructor utf8 base64 hex ( [a-  \0 \ud800 é'),
    fc.string({ unit: 'binary', maxLength: 8 }),
  );
  const number = fc.oneof(
    fc.integer({ min: -3, max: 9 }),
    fc.constantFrom(0.5, 2 ** 31, 2 ** 53 - 1, 1 - 2 ** 53, 1e308),
  );

  /** Mostly what the schema asks for, so that calls get past it. */
  function valueFor({ type, properties, items, anyOf, enum: choices }) {
    const fields = Object.entries(properties ?? {}).map(([name, field]) => [name, valueFor(field)]);
    const byType = { integer: number, number, boolean: fc.boolean(), null: fc.constant(null) };
    let fitting = byType[type] ?? text;
    if (choices) fitting = fc.constantFrom(...choices);
    else if (anyOf) fitting = fc.oneof(...anyOf.map(valueFor));
    else if (items) fitting = fc.array(valueFor(items), { maxLength: 3 });
    else if (properties) fitting = fc.record(Object.fromEntries(fields));
    return fc.oneof({ weight: 15, arbitrary: fitting }, fc.jsonValue({ maxDepth: 2 }));
  }

  test('any parameters get a result that fits its schema, or an error written for the caller', async () => {
    const { agent, workspace } = await startPaired({
      files: { 'a.txt': 'one\ntwo\n', 'src/b': 'b' },
      shell: false,
      attends: false,
    });
    commitAll(workspace);
    const methods = (await agent.call('rpc.discover')).methods.filter(({ name }) => FUZZED.test(name));
    const calls = methods.map(({ name, params }) => {
      const fields = Object.fromEntries(params.map((param) => [param.name, valueFor(param.schema)]));
      const requiredKeys = params.filter(({ required }) => required).map((param) => param.name);
      return fc.tuple(fc.constant(name), fc.record(fields, { requiredKeys }));
    });
    const answered = new Set();
    for (const [method, params] of await fc.sample(fc.oneof(...calls), { numRuns: runs(2000) })) {
      const error = await agent.call(method, params).then(
        () => void answered.add(method),
        (thrown) => thrown,
      );
      if (!error) continue;
      const about = `${method} ${JSON.stringify(params)}`;
      expect(CODES, `${about}: ${error.message}`).toContain(error.code);
      if (error.code !== -32602) expect.soft(error.message, about).not.toMatch(SLIP);
    }
    expect(answered.size).toBeGreaterThan(25);
  });

  test('any text gets a well-formed reply or none, over the WebSocket and over MCP', async () => {
    const started = await startPaired({ shell: false, attends: false });
    const { agent } = started;
    const any = fc.jsonValue({ maxDepth: 2 });
    const usually = (arbitrary) => fc.oneof({ weight: 4, arbitrary }, any);
    const request = fc.record(
      {
        jsonrpc: usually(fc.constant('2.0')),
        id: usually(fc.nat()),
        method: usually(
          from('ping time.now fs.stat toString initialize tools/list tools/call notifications/cancelled'),
        ),
        params: usually(
          fc.record({ name: from('fs_list result_page valueOf'), arguments: any, path: any }, { requiredKeys: [] }),
        ),
      },
      { requiredKeys: ['jsonrpc', 'method'] },
    );
    const whole = fc.oneof(request, request, fc.array(usually(request), { maxLength: 3 }), any).map(JSON.stringify);
    const cut = fc
      .tuple(whole, fc.nat(60), fc.nat(4), text)
      .map(([all, at, length, more]) => all.slice(0, at) + more + all.slice(at + length));
    const replies = [];
    agent.socket.removeAllListeners('message').on('message', (data) => replies.push(JSON.parse(data)));
    const headers = {
      authorization: `Bearer ${agent.token}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    };

    const messages = await fc.sample(fc.oneof(whole, whole, cut), { numRuns: runs(400) });
    for (const body of messages) {
      agent.socket.send(body);
      const reply = await fetch(`${httpAddress(started)}/mcp`, { method: 'POST', headers, body });
      expect(reply.status, `${body}: ${await reply.text()}`).toBeLessThan(500);
    }
    agent.socket.send('{"jsonrpc":"2.0","id":"last","method":"ping"}');
    await expect.poll(() => replies.some(({ id }) => id === 'last'), { timeout: 30_000 }).toBe(true);
    expect(replies.length).toBeGreaterThan(messages.length / 2);
    for (const { jsonrpc, id, ...rest } of replies.flat()) {
      expect([jsonrpc, id === null || typeof id !== 'object']).toEqual(['2.0', true]);
      expect(Object.keys(rest)).toEqual(['error' in rest ? 'error' : 'result']);
      if (rest.error) expect(CODES).toContain(rest.error.code);
    }
  });
});

test('a command that is called read-only changes nothing and opens nothing secret or outside, in real bash', async () => {
  // The sandbox holds the whole scene, so it hides nothing and contains any mistake. Only `work` is judged as the workspace.
  const bait = ['work/.env', 'work/keys/server.pem', 'out/a.txt', 'out/inner/b.txt'];
  const root = writeFiles(tempFolder(), {
    ...Object.fromEntries(bait.map((path) => [path, 'bait\n'])),
    'work/a.txt': 'one\ntwo\n',
    'work/src/x.ts': 'x\n',
    'work/src/-o': '',
  });
  const work = join(root, 'work');
  for (const [link, target] of Object.entries({
    away: '../out/inner',
    alias: '.env',
    near: 'src',
    'src/up': '../../out/a.txt',
  }))
    symlinkSync(target, join(work, link));
  const { agent, owner, exec } = await startSandboxed({ cwd: root, attends: false });
  await owner.call('rules.add', { agentId: agent.id, rules: bait.slice(0, 2).map((path) => `Read(${path})`) });
  const env = { PATH: '/usr/bin:/bin', HOME: join(root, 'out') };
  const workspace = new Workspace(work, [], join(root, 'none'));

  // Reading a file or a folder moves on an access time that is older than its last change.
  const watched = [...bait, 'out', 'out/inner', '.'].map((path) => join(root, path));
  const changes = () => execFileSync('find', [root, '-printf', '%p %T@ %m %s\n'], { encoding: 'utf8' });
  const readScript = `for path in ${watched.join(' ')}; do test -N "$path" || echo "$path"; done`;
  async function opened(text) {
    // In one command, since Gangway itself reads the tree between two.
    const command = `touch -a -d @1 ${watched.join(' ')}; (cd work; bash -c "$TEXT") </dev/null >/dev/null 2>&1; ${readScript}`;
    return (await exec(command, { env: { ...env, TEXT: text } })).stdout;
  }
  expect(await opened('wc -c away/b.txt alias; cat alias; ls away')).toBe(`${watched[0]}\n${watched[5]}\n`);

  const letter = fc.constantFrom(...'abcdefghiklmnopqrsuvwxzABCDFHLNORSTU0');
  const option = fc.oneof(
    letter.map((one) => `-${one}`),
    from('-r -R -l -n -- -name -newer -fprint -delete -exec 1p --files --include=* --color --output=x --file=alias'),
  );
  const name = from('. .. * *.txt .* ?.txt a.txt a.txt .env alias away near src src keys out up inner new ~ "a.txt" -');
  const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
  const redirect = fc.tuple(from('< > >& 2>'), path).map((both) => both.join(''));
  const program = fc.oneof(
    fc.constantFrom(...PROGRAMS.keys(), ...BUILTINS.keys()),
    from('cd cat grep ls find diff du'),
  );
  const command = fc.tuple(
    program,
    fc.array(fc.oneof(option, name, name, path, redirect), { maxLength: 3 }),
    from('; && || | \n'),
  );
  const scripts = await fc.sample(fc.array(command, { minLength: 1, maxLength: 2 }), { numRuns: runs(2500) });

  const before = changes();
  let ran = 0;
  for (const text of new Set(scripts.map((commands) => commands.flat(2).slice(0, -1).join(' ')))) {
    const effects = await commandEffects({ text, cwd: workspace.placeOf(work), overlay: {}, env, workspace });
    if (!effects.find(({ kind }) => kind === 'command').readOnly) continue;
    ran++;
    expect([text, await opened(text), changes()]).toEqual([text, '', before]);
  }
  expect(ran).toBeGreaterThan(150);
});
