/** Something that a conversation waits to hear of. */
export interface Watch {
  id: string;
  conversationId: string;
  /** What is watched, in a line: a command, an address, a tool. */
  subject: string;
  /** Between checks. Null for a job, which is watched until it ends. */
  minutes: number | null;
  expiresAt: number;
  /** Why the last check failed. */
  error: string | null;
}

export function describeWatch({ subject, minutes }: Pick<Watch, 'subject' | 'minutes'>): string {
  return minutes === null
    ? `${subject}, until it ends`
    : `${subject}, every ${minutes === 1 ? 'minute' : `${minutes} minutes`}`;
}
