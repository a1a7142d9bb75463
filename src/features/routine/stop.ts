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

export const failed = (message: string): Stop => new Stop({ status: 'failed' }, message);

export function violationStop(subject: string, violations: string[]): Stop {
  const advice =
    'If that is intended, save the routine again from a new session. ' +
    'If a request only reads or reports, list it under "reads" or "ignore" in the config.';
  const lines = violations.map((violation) => `  ${violation}.`).join('\n');
  return blocked('effects_changed', `${subject} does not do what it did when it was reviewed:\n${lines}\n${advice}`);
}

export function awaitingStop(tool: string): Stop {
  const message = `${tool} is a form that the site wants a person to submit. Run the routine with --headed and press its button.`;
  return new Stop({ status: 'awaiting_user' }, message);
}
