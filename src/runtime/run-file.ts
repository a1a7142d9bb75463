// A run file is JSON Lines: a header, then one line per result as it ends, then an end. Whenever the process dies,
// the lines so far are a file that opens.
import { randomBytes } from 'node:crypto';
import { appendFileSync, createReadStream, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { unreadable } from '../config/read-text.ts';
import type { BrowserInfo } from '../model/records.ts';
import { RUN_KINDS, type Run, type RunEnd, type RunHeader } from '../model/run.ts';
import type { Redactor } from '../semantics/redact.ts';
import { ProofError, usageError } from '../util/errors.ts';
import { displayPath, outputFolder, writeError, writeFileAtomic } from '../util/files.ts';
import { isObject, tryParseJson } from '../util/json.ts';
import { LineSplitter } from '../util/lines.ts';
import { packageVersion } from '../util/package.ts';

const FORMAT_VERSION = 1;

/** Where runs go instead of the project's own folder. `verify` sets it to collect the runs of each gate. */
export const RUN_DIR_VARIABLE = 'WEBMCP_PROOF_RUN_DIR';

type RunStart = Pick<RunHeader, 'kind' | 'command' | 'shard' | 'plan'> & Partial<Pick<RunHeader, 'startedAt'>>;

export class RunWriter<Result> {
  readonly file: string;
  readonly #redactor: Redactor;
  #browser: BrowserInfo | undefined;

  /** Starts a new run file. Everything written to it passes the redactor. */
  constructor(projectDir: string, start: RunStart, redactor: Redactor) {
    const startedAt = new Date().toISOString();
    const id = `${startedAt.replace(/[-:]|\.\d+Z/g, '')}-${start.kind}-${randomBytes(3).toString('hex')}`;
    const header: RunHeader = {
      formatVersion: FORMAT_VERSION,
      id,
      startedAt,
      version: packageVersion(),
      ...start,
    };
    this.file = join(process.env[RUN_DIR_VARIABLE] || outputFolder(projectDir, 'runs'), `${id}.jsonl`);
    this.#redactor = redactor;
    writeFileAtomic(this.file, `${JSON.stringify(redactor.value(header))}\n`);
  }

  /** Names the browser; only the first call writes. */
  browser(browser: BrowserInfo | undefined): void {
    if (!browser || this.#browser) return;
    this.#browser = browser;
    this.#append({ browser });
  }

  result(result: Result): void {
    this.#append({ result });
  }

  end(stoppedBy?: ProofError): void {
    const end: RunEnd = { endedAt: new Date().toISOString() };
    if (stoppedBy) end.stoppedBy = { code: stoppedBy.code, message: stoppedBy.message, exitCode: stoppedBy.exitCode };
    this.#append({ end });
  }

  #append(entry: object): void {
    const line = `${JSON.stringify(this.#redactor.value(entry))}\n`;
    let size: number | undefined;
    try {
      size = statSync(this.file).size;
      appendFileSync(this.file, line);
    } catch (error) {
      if (size !== undefined) truncateTo(this.file, size);
      throw writeError(this.file, error);
    }
  }
}

/** Removes the partial line that a full disk left. */
function truncateTo(file: string, size: number): void {
  try {
    truncateSync(file, size);
  } catch {
    // The reader drops a cut last line anyway.
  }
}

function readHeader(file: string, entry: unknown): Run {
  const name = displayPath(file);
  if (!isObject(entry) || typeof entry.formatVersion !== 'number' || typeof entry.id !== 'string' || !entry.plan) {
    throw usageError('invalid_run', `${name} is not a run file. Runs are the .jsonl files in .webmcp-proof/runs.`);
  }
  if (entry.formatVersion > FORMAT_VERSION || !RUN_KINDS.some((kind) => kind === entry.kind)) {
    throw usageError(
      'invalid_run',
      `${name} was written by a newer webmcp-proof (${entry.version}). Update to read it.`,
    );
  }
  return { ...(entry as unknown as RunHeader), file, browser: null, results: [], end: null };
}

async function* linesOf(file: string): AsyncIterable<string> {
  const splitter = new LineSplitter();
  for await (const piece of createReadStream(file, 'utf8')) yield* splitter.push(piece);
  yield splitter.rest;
}

export async function readRun(file: string): Promise<Run> {
  let run: Run | undefined;
  let [number, brokenLine] = [0, 0];
  try {
    for await (const line of linesOf(file)) {
      number++;
      if (!line.trim()) continue;
      // Only the last line can have been cut by a crash.
      if (brokenLine) {
        throw usageError('invalid_run', `${displayPath(file)}:${brokenLine} is damaged. Use a copy, or run it again.`);
      }
      const entry = tryParseJson(line.trim());
      if (!run) run = readHeader(file, entry);
      else if (!isObject(entry)) brokenLine = number;
      else if (isObject(entry.result)) run.results.push(entry.result);
      else if (isObject(entry.browser)) run.browser = entry.browser as unknown as BrowserInfo;
      else if (isObject(entry.end)) run.end = entry.end as unknown as RunEnd;
    }
  } catch (error) {
    throw error instanceof ProofError ? error : unreadable(file, error);
  }
  return run ?? readHeader(file, undefined);
}
