import type { Readable } from 'node:stream';
import { deferred, TIMED_OUT, within } from '../../util/async.ts';
import { killOnExit, stopTree } from '../../util/processes.ts';
import { spawnShell } from '../../util/shell.ts';
import { duration } from '../../util/text.ts';

interface ProcessOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs?: number;
  signal: AbortSignal;
  /** Gets stdout and stderr in whole lines, so that no secret is split. */
  onOutput(lines: string): void;
}

export interface ProcessExit {
  exitCode: number | null;
  /** Why it has no exit code of its own. */
  stopped?: { status: 'failed' | 'blocked'; reason: string };
}

export const INTERRUPTED = 'It was interrupted.';

const blocked = (reason: string): ProcessExit => ({ exitCode: null, stopped: { status: 'blocked', reason } });

const LONGEST_LINE = 1024 * 1024;
/** How long output may go on arriving once a gate's processes have been ended. */
const DRAIN_MS = 1_000;

/** Returns the function that flushes an unterminated last line. */
function forwardLines(stream: Readable, onOutput: (lines: string) => void): () => void {
  let rest = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    rest += text;
    const end = rest.length > LONGEST_LINE ? rest.length : rest.lastIndexOf('\n') + 1;
    if (end) onOutput(rest.slice(0, end));
    rest = rest.slice(end);
  });
  return () => {
    stream.destroy();
    if (rest) onOutput(`${rest}\n`);
  };
}

/** Runs a command line, then kills whatever it left running. */
export async function runProcess(command: string, options: ProcessOptions): Promise<ProcessExit> {
  const { cwd, env, timeoutMs = Number.POSITIVE_INFINITY, signal, onOutput } = options;
  if (signal.aborted) return blocked(INTERRUPTED);
  const child = spawnShell(command, { cwd, env, failFast: true });
  const release = killOnExit(child);
  child.stdin.on('error', () => {}).end();
  const flushes = [child.stdout, child.stderr].map((stream) => forwardLines(stream, onOutput));

  const [ended, closed] = [deferred<ProcessExit>(), deferred()];
  const interrupt = (): void => ended.resolve(blocked(INTERRUPTED));
  signal.addEventListener('abort', interrupt);
  child.on('error', ({ message }) => ended.resolve(blocked(`It could not be started: ${message}.`)));
  // `exit` and not `close`: a server that the gate left running holds its pipes open.
  child.on('exit', (exitCode, by) =>
    ended.resolve({ exitCode, stopped: by ? { status: 'failed', reason: `It was killed by ${by}.` } : undefined }),
  );
  child.on('close', () => closed.resolve());

  const exit = await within(timeoutMs, ended.promise);
  signal.removeEventListener('abort', interrupt);
  await stopTree(child);
  release();
  await within(DRAIN_MS, closed.promise);
  for (const flush of flushes) flush();
  return exit === TIMED_OUT ? blocked(`It was still running after its time limit of ${duration(timeoutMs)}.`) : exit;
}

/** The words of a command line after the first, for the record. The shell gets the line as written. */
export function argumentsOf(command: string): string[] {
  const words = command.match(/(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^\s"'])+/gs) ?? [];
  const unquote = (_: string, double?: string, single?: string): string =>
    single ?? (double ?? '').replace(/\\(["\\$`])/g, '$1');
  return words.slice(1).map((word) => word.replace(/"((?:[^"\\]|\\.)*)"|'([^']*)'/gs, unquote));
}
