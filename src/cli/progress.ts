import { duration, plural } from '../util/text.ts';

const TERMINAL_EVERY_MS = 250;
const LOG_EVERY_MS = 10_000;
const CLEAR_LINE = '\r\u001b[2K';

export interface ProgressStream {
  isTTY?: boolean;
  columns?: number;
  write(text: string): unknown;
}

/**
 * How far a long run has come, on stderr: one line that is redrawn on a terminal, and a new line every ten seconds in
 * a log. A short run prints nothing into a log. Call `stop` in a `finally`.
 */
export class Progress {
  readonly #total: number;
  readonly #noun: string;
  readonly #stream: ProgressStream;
  readonly #redraws: boolean;
  readonly #timer: NodeJS.Timeout;
  readonly #startedAt = Date.now();
  #done = 0;
  #failed = 0;

  /** `noun` is what is counted, in the singular: test, trial, scenario. */
  constructor(total: number, noun: string, stream: ProgressStream = process.stderr) {
    this.#total = total;
    this.#noun = noun;
    this.#stream = stream;
    this.#redraws = stream.isTTY === true && process.env.TERM !== 'dumb' && !process.env.CI;
    this.#timer = setInterval(() => this.#show(), this.#redraws ? TERMINAL_EVERY_MS : LOG_EVERY_MS).unref();
  }

  /** One more has ended. */
  advance({ failed = false }: { failed?: boolean } = {}): void {
    this.#done++;
    if (failed) this.#failed++;
  }

  stop(): void {
    clearInterval(this.#timer);
    if (this.#redraws) this.#stream.write(CLEAR_LINE);
  }

  #count(): string {
    if (this.#total && this.#done <= this.#total)
      return `${this.#done.toLocaleString('en-US')} of ${plural(this.#total, this.#noun)}`;
    // A crawl does not know its total.
    return this.#done ? plural(this.#done, this.#noun) : 'Running';
  }

  #show(): void {
    const failed = this.#failed ? `, ${this.#failed} not passed` : '';
    const elapsed = duration(Math.round((Date.now() - this.#startedAt) / 100) * 100);
    const line = `${this.#count()}${failed} (${elapsed})`;
    // A line that wraps could not be cleared.
    this.#stream.write(this.#redraws ? CLEAR_LINE + line.slice(0, (this.#stream.columns || 80) - 1) : `${line}\n`);
  }
}
