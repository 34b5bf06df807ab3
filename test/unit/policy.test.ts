import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decide } from '../../main/core/policy';
import { rulesFor } from '../../main/core/rules';
import { confinementFor } from '../../main/core/sandbox/venue';
import { MODES } from '../../shared/model/mode';

const { boolean, constant, constantFrom, record } = fc;
const place = {
  path: constantFrom('/w/a', '/w/.env'),
  area: constantFrom('workspace', 'workspace', 'workspace', 'workspace', 'outside', 'private'),
};
const command = fc
  .tuple(constantFrom('npm test', 'rm x'), boolean(), constantFrom('writable', 'read-only', 'unavailable', 'left'))
  .map(([text, readOnly, confinement]) => {
    return { kind: 'command', text, cwd: '/w', parts: [text.split(' ')], env: {}, readOnly, confinement };
  });
const effect = fc.oneof(
  record({ kind: constant('read'), ...place, secret: boolean() }),
  record({
    kind: constant('write'),
    ...place,
    action: constantFrom('write', 'delete', 'stage', 'commit'),
    runsLater: boolean(),
    permanent: boolean(),
  }),
  command,
  record({ kind: constant('network'), host: constantFrom('a.test', 'b.a.test', 'pypi.org') }),
  record({ kind: constant('signal'), pid: constant(7), own: boolean() }),
  record({ kind: constant('clipboard'), action: constantFrom('read', 'write') }),
  record({ kind: constant('unknown'), name: constantFrom('x', 'y') }),
  record({ kind: constant('delegate'), to: constant('Codex') }),
);
const effects = fc.array(effect, { maxLength: 3 });
const mostly = constantFrom(true, true, true, false);
const permissions = record({
  mode: constantFrom(...MODES),
  allowShell: mostly,
  allowWrite: mostly,
  standingShell: boolean(),
  rules: fc.array(effect, { maxLength: 6 }).map((all) => all.flatMap((one) => rulesFor([one]))),
});

const strictness = (all, given) => ['allow', 'ask', 'refuse'].indexOf(decide(all, given).kind);
const holds = (...parts) => fc.assert(fc.property(...parts), { numRuns: 1000 });

describe('for any effects and permissions', () => {
  test('a call is judged as its strictest effect is', () =>
    holds(effects, permissions, (all, given) => {
      expect(strictness(all, given)).toBe(Math.max(0, ...all.map((one) => strictness([one], given))));
    }));

  test('taking a right away never allows more', () =>
    holds(effects, permissions, (all, given) => {
      const narrowerModes = MODES.slice(0, MODES.indexOf(given.mode)).map((mode) => ({ mode }));
      const losses = [{ allowShell: false }, { allowWrite: false }, { standingShell: false }, { rules: [] }];
      for (const loss of [...narrowerModes, ...losses])
        expect(strictness(all, { ...given, ...loss })).toBeGreaterThanOrEqual(strictness(all, given));
    }));

  test('no mode, rule or standing yes lifts a refusal', () =>
    holds(effects, permissions, (all, given) => {
      const widest = {
        ...given,
        mode: 'full-access',
        standingShell: true,
        rules: all.flatMap((one) => rulesFor([one])),
      };
      expect(decide(all, widest).kind === 'refuse').toBe(decide(all, given).kind === 'refuse');
      if (all.some(({ area }) => area && area !== 'workspace')) expect(decide(all, widest).kind).toBe('refuse');
    }));

  test('"always" allows the same call from then on', () =>
    holds(effects, permissions, (all, given) => {
      const verdict = decide(all, given);
      const saved = verdict.kind === 'ask' ? rulesFor(verdict.effects) : [];
      fc.pre(saved.length > 0);
      expect(decide(all, { ...given, rules: [...given.rules, ...saved] })).toEqual({ kind: 'allow', byRule: true });
    }));

  test('Read only, with no rules, changes nothing and reaches nothing', () =>
    holds(effect, permissions, (one, given) => {
      fc.pre(decide([one], { ...given, mode: 'read-only', rules: [] }).kind === 'allow');
      expect({ read: !one.secret, command: one.readOnly, signal: one.own }[one.kind]).toBe(true);
    }));

  test('short of Full access, a command is confined or someone has said yes to it', () =>
    holds(command, permissions, boolean(), constantFrom(true, false, undefined), (one, given, hasSandbox, wanted) => {
      const plain = { ...given, mode: given.mode === 'read-only' ? given.mode : 'auto', standingShell: false };
      const confinement = confinementFor(plain, hasSandbox, wanted);
      const askedInside = rulesFor([{ ...one, readOnly: false, confinement: 'writable' }]);
      const verdict = decide([{ ...one, readOnly: false, confinement }], { ...plain, rules: askedInside });
      if (verdict.kind === 'allow') expect(['writable', 'read-only']).toContain(confinement);
    }));
});
