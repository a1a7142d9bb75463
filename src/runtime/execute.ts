// The one way to execute and record a run. A feature prepares it; this writes its file, whatever ends it.
import type { BrowserInfo } from '../model/records.ts';
import type { RunHeader } from '../model/run.ts';
import { asProofError, interruptedError, type ProofError } from '../util/errors.ts';
import type { Harness } from './harness.ts';
import { RUN_DIR_VARIABLE, RunWriter } from './run-file.ts';

export interface Recorder<Result> {
  file: string;
  /** Starts the progress display: this many results are to come. */
  expect(total: number, noun: string): void;
  result(result: Result, failed?: boolean): void;
}

/** Whatever can be found wrong beforehand is thrown while preparing, and leaves no run file. */
export interface PreparedRun<Result> extends Pick<RunHeader, 'kind' | 'plan' | 'shard'> {
  /** Of a run that starts none, and takes its results from an earlier one. */
  browser?: BrowserInfo;
  /** What it throws stops the run, and is recorded as the reason. */
  execute(recorder: Recorder<Result>): Promise<void>;
}

export interface ProgressDisplay {
  advance(step: { failed?: boolean }): void;
  stop(): void;
}

export interface ExecuteOptions {
  /** The command-line arguments that repeat the run. */
  command?: string[];
  progress?(total: number, noun: string): ProgressDisplay;
}

/** Returns the run file. It throws only if that file cannot be written. */
export async function executeRun<Result>(
  harness: Harness,
  { kind, plan, shard, browser, execute }: PreparedRun<Result>,
  options: ExecuteOptions = {},
): Promise<string> {
  const { project, redactor } = harness.settings;
  const writer = new RunWriter<Result>(
    project.dir,
    { kind, command: options.command ?? [kind], shard, plan },
    redactor,
  );
  let progress: ProgressDisplay | undefined;
  let stoppedBy: ProofError | undefined;
  try {
    await execute({
      file: writer.file,
      expect(total, noun) {
        progress = options.progress?.(total, noun);
      },
      result(result, failed) {
        writer.browser(browser ?? harness.browserInfo);
        writer.result(result);
        progress?.advance({ failed });
      },
    });
  } catch (error) {
    stoppedBy = asProofError(error);
  } finally {
    progress?.stop();
  }
  writer.browser(browser ?? harness.browserInfo);
  writer.end(harness.signal?.aborted ? interruptedError() : stoppedBy);
  const { keepRuns } = project.config;
  // A folder that `verify` or CI collects from needs every run.
  if (keepRuns && !process.env[RUN_DIR_VARIABLE])
    await (await import('./prune-runs.ts')).pruneRuns(writer.file, keepRuns);
  return writer.file;
}
