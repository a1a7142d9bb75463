// What a gate leaves behind: the runs of webmcp-proof that it started, and JUnit files.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { readText } from '../../config/read-text.ts';
import { runCases } from '../../model/run-verdict.ts';
import type { OpenRun, ViewedRun } from '../../model/view.ts';
import { messageOf } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { parseJunit, type TestOutcome } from './junit.ts';
import { NOTE_SUFFIX, type Note, parseNote } from './note.ts';

const JUNIT_BYTES = 256 * 1024 * 1024;

interface GateRuns {
  runs: ViewedRun[];
  notes: Note[];
  /** Files that are no run of this gate. */
  foreignFiles: string[];
}

/** Reads a folder that was empty at `startedAt`. A run from before then was put there, not made. */
export async function collectRuns(
  folder: string,
  startedAt: string,
  endedAt: string,
  openRun: OpenRun,
): Promise<GateRuns> {
  const found: GateRuns = { runs: [], notes: [], foreignFiles: [] };
  for (const name of existsSync(folder) ? readdirSync(folder).sort() : []) {
    const file = join(folder, name);
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) continue;
    const note = name.endsWith(NOTE_SUFFIX) && parseNote(readFileSync(file, 'utf8'));
    if (note) found.notes.push(note);
    if (!name.endsWith('.jsonl')) continue;
    try {
      const run = await openRun(file);
      const times = [run.startedAt, run.end?.endedAt ?? endedAt];
      const fresh =
        /^\w[\w-]*$/.test(run.id) &&
        basename(name, '.jsonl') === run.id &&
        times.every((at) => at >= startedAt && at <= endedAt);
      if (fresh) found.runs.push(run);
      else found.foreignFiles.push(`${name} is not a run that this gate made.`);
    } catch {
      found.foreignFiles.push(`${name} is not a run file that can be read.`);
    }
  }
  return found;
}

export function screenshotsIn(folder: string): string[] {
  return globSync('screenshots/*.jpg', { cwd: folder }).filter((path) => /^screenshots\/\w[\w.-]*$/.test(path));
}

export function testsOfRun(run: ViewedRun): TestOutcome[] {
  if (!run.view.observations(run).tests) return [];
  return runCases(run).flatMap(({ group, name, status }) => (status === 'error' ? [] : [{ group, name, status }]));
}

function stampsOf(pattern: string, cwd: string): Map<string, string> {
  const plain = resolve(cwd, pattern);
  const isFile = statSync(plain, { throwIfNoEntry: false })?.isFile();
  const files = isFile ? [plain] : globSync(pattern, { cwd, absolute: true, dot: true, ignore: '**/node_modules/**' });
  return new Map(
    files.sort().map((file) => {
      const { ino, mtimeNs, size } = statSync(file, { bigint: true });
      return [file, `${ino} ${mtimeNs} ${size}`];
    }),
  );
}

export interface GateJunit {
  tests: TestOutcome[];
  texts: string[];
  problems: string[];
}

/** Call it before the gate. The function that it returns reads the files that have been written since. */
export function watchJunit(patterns: readonly string[], cwd: string): () => GateJunit {
  const before = patterns.map((pattern) => stampsOf(pattern, cwd));
  return () => {
    const found: GateJunit = { tests: [], texts: [], problems: [] };
    const written = patterns.flatMap((pattern, at) => {
      const now = stampsOf(pattern, cwd);
      const fresh = [...now].flatMap(([file, stamp]) => (before[at]?.get(file) === stamp ? [] : [file]));
      const old = now.size ? '; the one that is there is from an earlier run' : '';
      if (!fresh.length) found.problems.push(`It wrote no JUnit file ${pattern}${old}.`);
      return fresh;
    });
    for (const file of new Set(written)) {
      try {
        const text = readText(file, JUNIT_BYTES);
        found.tests = found.tests.concat(parseJunit(text, displayPath(file)));
        found.texts.push(text);
      } catch (error) {
        found.problems.push(messageOf(error));
      }
    }
    if (patterns.length && !found.problems.length && found.tests.every(({ status }) => status === 'skipped')) {
      found.problems.push('Its JUnit file shows no test that ran.');
    }
    return found;
  };
}
