/** Runs pieces of work one at a time, in the order in which they came. */
export class Queue {
  private last: Promise<unknown> | undefined;

  get busy(): boolean {
    return this.last !== undefined;
  }

  async run<Result>(work: () => Promise<Result>): Promise<Result> {
    const turn = (this.last ?? Promise.resolve()).then(work, work);
    this.last = turn;
    try {
      return await turn;
    } finally {
      if (this.last === turn) this.last = undefined;
    }
  }
}
