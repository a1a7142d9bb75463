// Gets a person's agreement to one write: from a token, or from the `confirm` callback.
import { randomBytes } from 'node:crypto';
import type { Confirmation, RunRequest, Shown } from '../../model/routine-run.ts';
import type { Redactor } from '../../semantics/redact.ts';
import { digestOf } from './crypto.ts';
import { boundPart, changesBetween } from './facts.ts';
import type { CallStep } from './format.ts';
import type { IssuedToken, Journal, RunState } from './journal.ts';
import { failed, Stop } from './stop.ts';

export const TOKEN_SECONDS = 900;
const MAX_TOKENS = 20;
const MAX_PROMPTS = 5;
const DAY_MS = 24 * 3_600_000;

const REASONS: Record<NonNullable<Confirmation['reason']>, string> = {
  facts_changed: 'The facts have changed since they were shown.',
  token_expired: 'That token has expired.',
  token_used: 'That token has been used, and a token works once.',
  token_unknown: 'That token was not given for this routine with these inputs, this site and this account.',
};

interface ConsentOptions extends Pick<RunRequest, 'token' | 'confirm'> {
  journal: Journal;
  /** A hash of the routine and the log-in. The journal is already that of the inputs and the site. */
  binding: string;
  seconds: number | undefined;
  redactor: Redactor;
}

/** One write, as it would be made now. */
export interface Proposal {
  index: number;
  step: CallStep;
  confirmation: Confirmation;
  keys: RunState['keys'];
  choices: Record<string, string>;
}

export class Consent {
  readonly #options: ConsentOptions;
  /** The hash of the given token, until it has been looked at. */
  #token: string | undefined;
  #spent: string[];
  /** What the callback last said yes to. */
  #agreed: { digest: string; shows: Shown; asks: number } | undefined;

  constructor(options: ConsentOptions) {
    this.#options = options;
    this.#token = options.token === undefined ? undefined : digestOf(options.token);
    this.#spent = options.journal.state.spent;
  }

  /** What was chosen when the given token was made. */
  get choices(): Record<string, string> {
    return this.#offer()?.choices ?? {};
  }

  /** Voids every token. It must be saved in the same change that lets the write leave. */
  use(): Pick<RunState, 'offers' | 'spent'> {
    this.#agreed = undefined;
    return { offers: [], spent: this.#spent };
  }

  /**
   * True if the person has agreed to exactly this. False if they have just agreed, so that the facts must be fetched
   * once more. Otherwise it stops the run.
   */
  async covers(proposal: Proposal): Promise<boolean> {
    const { confirm, journal, redactor } = this.#options;
    const shows = boundPart(proposal.step, proposal.confirmation.shows);
    const digest = digestOf(shows);
    const [offer, token, agreed] = [this.#offer(), this.#token, this.#agreed];
    const why: Pick<Confirmation, 'reason' | 'changes' | 'lastCompletedAt'> = {};
    this.#token = undefined;
    if (token && offer?.step === proposal.index) {
      this.#spent = [...this.#spent, token].slice(-MAX_TOKENS);
      const isLive = Date.now() < offer.expiresAt;
      if (isLive && offer.digest === digest) return true;
      why.reason = offer.digest === digest ? 'token_expired' : 'facts_changed';
      if (offer.digest !== digest) why.changes = changesBetween(offer.shows, redactor.value(shows));
    } else if (token) why.reason = this.#spent.includes(token) ? 'token_used' : 'token_unknown';
    else if (agreed?.digest === digest) return true;
    else if (agreed) Object.assign(why, { reason: 'facts_changed', changes: changesBetween(agreed.shows, shows) });

    const { completedAt } = journal.state;
    if (completedAt && Date.now() - Date.parse(completedAt) < DAY_MS) why.lastCompletedAt = completedAt;
    const confirmation = { ...proposal.confirmation, ...why };
    if (!confirm) throw this.#tokenStop({ ...proposal, confirmation }, shows);

    const asks = (agreed?.asks ?? 0) + 1;
    if (asks > MAX_PROMPTS) {
      const changing = why.changes?.map(({ path }) => path).join(', ');
      const advice = 'Leave it out with "confirm.show" or "confirm.varies" in the routine.';
      throw failed(`${changing} is different on every read, so it cannot be confirmed. ${advice}`);
    }
    if (token && offer) journal.save({ offers: this.#liveOffers(), spent: this.#spent });
    if ((await confirm(structuredClone(confirmation))) !== true) {
      throw new Stop({ status: 'declined' }, `${shows.tool} was not confirmed.`);
    }
    this.#agreed = { digest, shows, asks };
    return false;
  }

  #offer(): IssuedToken | undefined {
    const { journal, binding } = this.#options;
    return journal.state.offers.find((offer) => offer.tokenHash === this.#token && offer.binding === binding);
  }

  #liveOffers(): IssuedToken[] {
    return this.#options.journal.state.offers.filter(({ tokenHash }) => !this.#spent.includes(tokenHash));
  }

  #tokenStop({ index, confirmation, keys, choices }: Proposal, shows: Shown): Stop {
    const { journal, binding, redactor, seconds = TOKEN_SECONDS } = this.#options;
    const token = randomBytes(12).toString('hex');
    const expiresAt = Date.now() + seconds * 1000;
    const hashes = { tokenHash: digestOf(token), digest: digestOf(shows), binding };
    const offer: IssuedToken = { ...hashes, step: index, shows: redactor.value(shows), choices, expiresAt };
    journal.save({ keys, spent: this.#spent, offers: [...this.#liveOffers(), offer].slice(-MAX_TOKENS) });
    const issued = { ...confirmation, token, expiresAt: new Date(expiresAt).toISOString() };
    const why = confirmation.reason ? `${REASONS[confirmation.reason]} ` : '';
    return new Stop({ status: 'needs_confirmation', confirmation: issued }, `${why}${shows.tool} needs confirmation.`);
  }
}
