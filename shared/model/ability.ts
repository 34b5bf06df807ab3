/** What happens when an agent tries something, from most to least allowed. */
export const OUTCOMES = ['allow', 'ask', 'refuse'] as const;

export type Outcome = (typeof OUTCOMES)[number];

export const OUTCOME_NAMES: Record<Outcome, string> = { allow: 'Without asking', ask: 'Asks first', refuse: 'Never' };

/** What an agent can do before any saved rule, in plain words. */
export type Abilities = Record<Outcome, string[]>;
