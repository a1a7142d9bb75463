import { setTimeout as pause } from 'node:timers/promises';
import type { Dialect } from '../../../schema/portability.ts';
import { environmentError, messageOf, type ProofError } from '../../../util/errors.ts';
import { duration, plural, truncate } from '../../../util/text.ts';
import type { PlannedModel } from '../result.ts';
import { PROVIDER_FACTS, type SdkModel } from './providers.ts';

export type ModelRequest = Pick<Parameters<SdkModel['doGenerate']>[0], 'prompt' | 'tools'>;
export type ModelReply = Awaited<ReturnType<SdkModel['doGenerate']>>;

export interface ModelOptions {
  /** How often a request that may succeed later is sent again. */
  retries: number;
  replyTimeoutMs: number;
  temperature?: number;
  maxReplyTokens?: number;
}

/** What the AI SDK tells of a failed request. */
interface RequestFailure {
  statusCode?: number;
  isRetryable?: boolean;
  responseHeaders?: Record<string, string>;
}

/** A provider that asks for more than this has run out of quota, and waiting would only hide it. */
const LONGEST_PAUSE_MS = 120_000;

/** After so many failures in a row, the trials that are left would only repeat them. */
const MOST_FAILURES = 20;

/** The wait that `Retry-After` asks for, as seconds or as a date. */
export function retryAfterMs(headers: Record<string, string> = {}, now: number = Date.now()): number | undefined {
  const isNumber = (text = ''): boolean => /^\d+(\.\d+)?$/.test(text);
  const { 'retry-after-ms': exact, 'retry-after': after = '' } = headers;
  if (isNumber(exact)) return Number(exact);
  const ms = isNumber(after) ? Number(after) * 1000 : Date.parse(after) - now;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

/** One model, shared by all its trials so that they all keep to a pause that the provider asks for. */
export class Model {
  readonly planned: PlannedModel;
  readonly dialect: Dialect;
  readonly #sdk: SdkModel;
  readonly #options: ModelOptions;
  #pausedUntil = 0;
  #failures: { inARow: number; last?: ProofError } = { inARow: 0 };

  static async connect(planned: PlannedModel, apiKey: string | undefined, options: ModelOptions): Promise<Model> {
    const sdk = await PROVIDER_FACTS[planned.provider].connect(planned.id, { baseURL: planned.endpoint, apiKey });
    return new Model(planned, sdk, options);
  }

  private constructor(planned: PlannedModel, sdk: SdkModel, options: ModelOptions) {
    this.planned = planned;
    this.dialect = PROVIDER_FACTS[planned.provider].dialect;
    this.#sdk = sdk;
    this.#options = options;
  }

  /** One reply. Throws `provider_error` (exit 3), or whatever `signal` was aborted with. */
  async reply(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    const { retries, replyTimeoutMs, temperature, maxReplyTokens: maxOutputTokens } = this.#options;
    if (this.#failures.inARow >= MOST_FAILURES) {
      const message = `Not sent, after ${MOST_FAILURES} failures in a row. The last: ${this.#failures.last?.message}`;
      throw environmentError('provider_error', message);
    }
    for (let attempt = 1, notBefore = 0; ; attempt++) {
      const left = (): number => Math.max(notBefore, this.#pausedUntil) - Date.now();
      while (left() > 0 && !signal.aborted) await pause(left(), undefined, { signal }).catch(() => {});
      signal.throwIfAborted();
      const sending = new AbortController();
      const abort = (): void => sending.abort();
      const timer = setTimeout(abort, replyTimeoutMs);
      signal.addEventListener('abort', abort);
      try {
        const reply = await this.#sdk.doGenerate({
          ...request,
          temperature,
          maxOutputTokens,
          abortSignal: sending.signal,
        });
        this.#failures = { inARow: 0 };
        return reply;
      } catch (error) {
        signal.throwIfAborted();
        const { isRetryable, responseHeaders, statusCode } = error as RequestFailure;
        const late = sending.signal.aborted;
        const asked = isRetryable ? retryAfterMs(responseHeaders) : undefined;
        const tooLong = asked !== undefined && asked > LONGEST_PAUSE_MS;
        if (asked !== undefined && !tooLong) this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + asked);
        if (attempt > retries || tooLong || !(isRetryable || late)) {
          const what = late
            ? `did not answer within ${duration(replyTimeoutMs)} (--reply-timeout)`
            : `${statusCode ? `answered ${statusCode}` : 'failed'}: ${truncate(messageOf(error), 500)}`;
          throw this.#failure(tooLong ? `${what}. It asks for a wait of ${duration(asked)}` : what, attempt);
        }
        if (asked === undefined)
          notBefore = Date.now() + Math.min(250 * 2 ** attempt, 20_000) * (1 + Math.random() / 4);
      } finally {
        clearTimeout(timer);
        signal.removeEventListener('abort', abort);
      }
    }
  }

  #failure(what: string, attempts: number): ProofError {
    const tries = attempts > 1 ? ` (${plural(attempts, 'try', 'tries')})` : '';
    const { name, endpoint } = this.planned;
    const last = environmentError('provider_error', `${name} at ${endpoint} ${what.replace(/[.\s]+$/, '')}${tries}.`);
    this.#failures = { inARow: this.#failures.inARow + 1, last };
    return last;
  }
}
