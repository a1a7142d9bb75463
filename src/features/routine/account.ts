// Makes sure that a routine acts for the account that it was saved for.

import { readStorageState } from '../../config/storage-state.ts';
import { parsePath, valueAt } from '../../model/path.ts';
import type { Settings } from '../../runtime/settings.ts';
import { outcomeProblem, succeeded } from '../../semantics/outcome.ts';
import type { Json } from '../../util/json.ts';
import { digestOf, fingerprintOf } from './crypto.ts';
import { contractOf, type Routine, type RoutineTool } from './format.ts';
import { Stop } from './stop.ts';
import type { Tab } from './tab.ts';

const RESTORE = 'Sign in as that account with "webmcp-proof login URL", and pass the saved state with --storage-state.';

/** A hash of what the browser is signed in with. It stands for the account where no tool tells it. */
export function loginOf({ storageStates: [file], headers }: Settings): string {
  return digestOf(file === undefined ? null : readStorageState(file), headers);
}

/** The account in a tool's answer, if it names one. */
export function accountIn(value: Json, path: string): Json | undefined {
  const found = valueAt(value, parsePath(path));
  return found === null || found === '' || typeof found === 'boolean' ? undefined : found;
}

export class Account {
  /** The account tool's latest answer. */
  value: Json | undefined;
  readonly #routine: Routine;
  #known: string | undefined;

  constructor(routine: Routine) {
    this.#routine = routine;
  }

  /** Asks the page who is signed in. A page without the tool is allowed once the account has been seen. */
  async check(tab: Tab, when: 'start' | 'write'): Promise<void> {
    const { account } = this.#routine;
    if (!account) return;
    const tool = contractOf(this.#routine, account.tool) as RoutineTool;
    const isNeeded = when === 'start' ? tool.atStart : this.#known === undefined;
    if (!isNeeded && !tab.offers(tool)) return;
    const record = await tab.ask(tool, {}, account.reads);
    const found = succeeded(record) ? accountIn(record.value, account.path) : undefined;
    const stop = (fact: string): Stop => new Stop({ status: 'wrong_account' }, `${fact} ${RESTORE}`);
    if (found === undefined) {
      const why = outcomeProblem(record)?.message ?? `${tool.name} gave no ${account.path || 'account'}.`;
      throw stop(`${why} The routine runs only for the account that it was saved for.`);
    }
    if (digestOf(found) !== this.#known && (await fingerprintOf(found, account.salt)) !== account.fingerprint) {
      throw stop('The account that is signed in is not the one that the routine was saved for.');
    }
    [this.#known, this.value] = [digestOf(found), record.value];
  }
}
