import type { Change } from '../../model/changes.ts';
import type { BlockReason, Ending } from '../../model/routine-run.ts';

/** Thrown to end a run with a status. It is no error: the caller gets it as the result. */
export class Stop extends Error {
  readonly ending: Ending;

  constructor(ending: Ending, message: string) {
    super(message);
    this.ending = ending;
  }
}

export function blocked(reason: BlockReason, message: string, changes?: Change[]): Stop {
  return new Stop({ status: 'blocked', reason, ...(changes ? { changes } : {}) }, message);
}
