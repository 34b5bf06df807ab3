import { isDeepStrictEqual } from 'node:util';
import { type CommandEffect, type Effect, isConfined } from '../../shared/model/effect';
import { REGISTRY_HOSTS } from '../../shared/model/registries';
import type { Rule, RuleReach } from '../../shared/model/rule';
import { commandIsCovered, rulesForCommand } from './command/rules';

/** A yes to a command in the sandbox is no yes to the same command outside it. */
function reachOf({ confinement }: CommandEffect): { reach?: RuleReach } {
  if (isConfined(confinement)) return { reach: 'sandbox' };
  return confinement === 'left' ? { reach: 'anywhere' } : {};
}

/** The rules that hold where this command would run, without their reach. */
function rulesReaching({ confinement }: CommandEffect, rules: readonly Rule[]): Rule[] {
  return rules.flatMap((rule) => {
    if (rule.kind !== 'command-prefix' && rule.kind !== 'command-exact') return [];
    const { reach, ...plain } = rule;
    const holds = reach === 'anywhere' || isConfined(confinement) || (!reach && confinement !== 'left');
    return holds ? [plain] : [];
  });
}

function rulesForEffect(effect: Effect): Rule[] {
  switch (effect.kind) {
    case 'read':
      return [{ kind: 'read', path: effect.path }];
    case 'write':
      // Leave to change a file is not leave to delete it, or to commit.
      return effect.action === 'write' ? [{ kind: 'write', path: effect.path }] : [];
    case 'command':
      if (effect.terminal) return [{ kind: 'terminal', ...effect.terminal }];
      return rulesForCommand(effect).map((rule) => ({ ...rule, ...reachOf(effect) }));
    case 'network':
      return [{ kind: 'host', host: effect.host }];
    case 'unknown':
      return [{ kind: 'tool', name: effect.name }];
    case 'delegate':
      return [{ kind: 'delegate', to: effect.to }];
    case 'clipboard':
      return [{ kind: 'clipboard', action: effect.action }];
    case 'signal':
      // A process id means something else tomorrow.
      return [];
  }
}

function opensHost(rule: Rule, host: string): boolean {
  if (rule.kind === 'registries') return REGISTRY_HOSTS.includes(host);
  return rule.kind === 'host' && (rule.host.startsWith('*.') ? host.endsWith(rule.host.slice(1)) : host === rule.host);
}

export function includesRule(rules: readonly Rule[], wanted: Rule): boolean {
  return rules.some((rule) => isDeepStrictEqual(rule, wanted));
}

/** What "always" would save for these effects. Empty unless it would cover them all. */
export function rulesFor(effects: Effect[]): Rule[] {
  const each = effects.map(rulesForEffect);
  return each.some((rules) => rules.length === 0) ? [] : each.flat();
}

export function isCovered(effect: Effect, rules: readonly Rule[]): boolean {
  if (effect.kind === 'command' && !effect.terminal) return commandIsCovered(effect, rulesReaching(effect, rules));
  if (effect.kind === 'network') return rules.some((rule) => opensHost(rule, effect.host));
  if (effect.kind === 'unknown' && includesRule(rules, { kind: 'tool', name: effect.name.replace(/\/.*/s, '/*') }))
    return true;
  const [needed] = rulesForEffect(effect);
  return needed !== undefined && includesRule(rules, needed);
}
