import { setTimeout as pause } from 'node:timers/promises';
import type { Dialect } from '../../../schema/portability.ts';
import { environmentError, messageOf, type ProofError } from '../../../util/errors.ts';
import { tryParseJson } from '../../../util/json.ts';
import { duration, oneLine, plural, truncate } from '../../../util/text.ts';
import type { ModelSettings, PlannedModel, Tokens } from '../result.ts';
import { keyFor, type Variables } from './choose.ts';
import { type Client, type ModelReply, type ModelRequest, type RequestFailure, withOptionalFormat } from './client.ts';
import { errorMessageIn, providerFetch, retryAfterMs } from './http.ts';
import { PROVIDER_CONFIGS } from './providers.ts';

export interface ModelOptions extends ModelSettings {
  /** How often a request that may succeed later is sent again. */
  retries: number;
  replyTimeoutMs: number;
  maxReplyTokens?: number;
}

/** A provider that asks for more than this has run out of quota, and waiting would only hide it. */
const MAX_WAIT_MS = 120_000;

/** After so many failures in a row, the remaining trials would only repeat them. */
const MAX_FAILURES = 20;

export const tokensOf = ({ usage }: ModelReply): Tokens => ({
  input: usage.inputTokens.total ?? 0,
  output: usage.outputTokens.total ?? 0,
});

export function warningsOf({ warnings }: ModelReply): string[] {
  return warnings.map((warning) => {
    if (warning.type === 'other') return truncate(warning.message, 300);
    const what = warning.type === 'unsupported' ? 'was not sent as given' : 'was adjusted';
    return `${warning.feature} ${what}${warning.details ? `: ${warning.details}` : ''}`;
  });
}

function describeFailure(error: unknown, { tools = [] }: ModelRequest): string {
  const { statusCode, responseBody = '' } = error as RequestFailure;
  const message = errorMessageIn(tryParseJson(responseBody)) ?? messageOf(error);
  // Providers name a rejected tool only by its index.
  const index = /function_?declarations\[(\d+)/i.exec(responseBody) ?? /\btools[.[](\d+)/.exec(responseBody);
  const tool = index && tools[Number(index[1])];
  const lead = !statusCode ? 'failed' : statusCode === 200 ? 'answered 200 with an error' : `answered ${statusCode}`;
  return `${lead}${tool ? ` about the tool ${tool.name}` : ''}: ${truncate(oneLine(message), 500)}`;
}

/** One model, shared by all its trials so that they all observe its rate limit. */
export class Model {
  readonly planned: PlannedModel;
  readonly dialect: Dialect;
  readonly #client: Client;
  readonly #options: ModelOptions;
  #pausedUntil = 0;
  #successes = 0;
  #failures: { inARow: number; last?: ProofError } = { inARow: 0 };

  static async connect(planned: PlannedModel, variables: Variables, options: ModelOptions): Promise<Model> {
    const { provider, id, endpoint: baseURL } = planned;
    const fetch = await providerFetch(baseURL, options.replyTimeoutMs);
    const connection = { baseURL, apiKey: keyFor(planned, variables), variables, fetch };
    return new Model(planned, withOptionalFormat(await PROVIDER_CONFIGS[provider].connect(id, connection)), options);
  }

  private constructor(planned: PlannedModel, client: Client, options: ModelOptions) {
    this.planned = planned;
    this.dialect = PROVIDER_CONFIGS[planned.provider].dialect;
    this.#client = client;
    this.#options = options;
  }

  /** Its server may be one that has to parse tool calls out of the model's text. */
  get usesChatTemplate(): boolean {
    const { provider, customEndpoint } = this.planned;
    return provider === 'ollama' || customEndpoint;
  }

  get imageTypes(): readonly string[] {
    return this.#client.imageTypes();
  }

  /** One reply. Throws `provider_error` (exit 3), or whatever `signal` was aborted with. */
  async reply(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    const { retries, replyTimeoutMs, temperature, reasoningEffort, maxReplyTokens: maxOutputTokens } = this.#options;
    if (this.#failures.inARow >= MAX_FAILURES) {
      const message = `Not sent, after ${MAX_FAILURES} failures in a row. The last: ${this.#failures.last?.message}`;
      throw environmentError('provider_error', message);
    }
    let successes = this.#successes;
    for (let attempt = 1, failed = 0, notBefore = 0; ; attempt++) {
      const left = (): number => Math.max(notBefore, this.#pausedUntil) - Date.now();
      while (left() > 0 && !signal.aborted) await pause(left(), undefined, { signal }).catch(() => {});
      signal.throwIfAborted();
      const sending = new AbortController();
      const abort = (): void => sending.abort();
      const timer = setTimeout(abort, replyTimeoutMs);
      signal.addEventListener('abort', abort);
      try {
        const settings = { temperature, reasoningEffort, maxOutputTokens, abortSignal: sending.signal };
        const reply = await this.#client.generate({ ...request, ...settings });
        this.#failures = { inARow: 0 };
        this.#successes++;
        return reply;
      } catch (error) {
        signal.throwIfAborted();
        const failure = error as RequestFailure;
        const timedOut = sending.signal.aborted;
        const wait = failure.isRetryable ? retryAfterMs(failure) : undefined;
        const tooLong = wait !== undefined && wait > MAX_WAIT_MS;
        if (wait !== undefined && !tooLong) this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + wait);
        // While other trials get through, a rate limit is a queue, and waiting in it uses up no retry.
        failed = wait !== undefined && this.#successes > successes ? 1 : failed + 1;
        successes = this.#successes;
        if (failed > retries || tooLong || !(failure.isRetryable || timedOut)) {
          const what = timedOut
            ? `did not answer within ${duration(replyTimeoutMs)} (--reply-timeout)`
            : describeFailure(error, request);
          throw this.#failure(tooLong ? `${what}. It asks for a wait of ${duration(wait)}` : what, attempt);
        }
        if (wait === undefined) notBefore = Date.now() + Math.min(250 * 2 ** failed, 20_000) * (1 + Math.random() / 4);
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
