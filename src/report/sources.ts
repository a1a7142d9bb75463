import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { EVIDENCE_FILE } from '../features/evidence/index.ts';
import type { ViewedRun } from '../model/view.ts';
import { usageError } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { listOf } from '../util/text.ts';
import { overviewOf } from './overview.ts';
import { sectionOf } from './sections.ts';
import { openRun } from './views.ts';

const find = (patterns: string[], cwd: string): string[] =>
  globSync(patterns, { cwd, absolute: true, dot: true }).sort();

function filesAt(path: string): string[] {
  // Shells on Windows leave patterns to the program.
  if (!existsSync(path)) {
    const matched = /[*?]/.test(path) ? find([path.replaceAll('\\', '/')], '.') : [];
    return matched.length ? matched : [path];
  }
  if (!statSync(path).isDirectory()) return [path];
  const found = find(['**/*.jsonl', `**/${EVIDENCE_FILE}`, '!**/node_modules/**'], path).map((file) => resolve(file));
  const folders = found.filter((file) => file.endsWith(EVIDENCE_FILE)).map((file) => join(dirname(file), '/'));
  const files = found.filter(
    (file) => file.endsWith(EVIDENCE_FILE) || !folders.some((folder) => file.startsWith(folder)),
  );
  if (files.length) return files;
  throw usageError('no_runs', `${displayPath(path)} holds no run files (.jsonl) and no evidence. Check the path.`);
}

function latestRun(projectDir: string): string {
  const files = find(['*.jsonl'], join(projectDir, '.webmcp-proof', 'runs'));
  const latest = files.sort((a, b) => statSync(a).mtimeMs - statSync(b).mtimeMs).at(-1);
  if (latest) return latest;
  throw usageError(
    'no_runs',
    'There is no run in .webmcp-proof/runs. Run test, drill or eval first, or name a run file.',
  );
}

/** The files that the arguments of `report` stand for; without any, the project's latest run. */
export function findSources(paths: string[], projectDir: string): { runFiles: string[]; evidenceFile?: string } {
  const files = paths.length
    ? [...new Set(paths.flatMap(filesAt).map((file) => resolve(file)))]
    : [latestRun(projectDir)];
  const [evidenceFile] = files.filter((file) => file.endsWith('.json'));
  if (evidenceFile && files.length > 1) {
    const names = listOf(files.map(displayPath), 5);
    throw usageError(
      'usage',
      `Evidence is reported alone, with the runs that it names, but there are ${names}. Name one, or only run files (.jsonl).`,
    );
  }
  return evidenceFile ? { runFiles: [], evidenceFile } : { runFiles: files };
}

const STATUSES: readonly string[] = ['passed', 'failed', 'error', 'skipped'];

/** A result with an unknown status would be counted neither as passed nor as failed. */
function isWellFormed(run: ViewedRun): boolean {
  try {
    overviewOf([run], {});
    const statuses = sectionOf(run, [run], {}).items.map(({ status }) => status);
    return [...statuses, ...run.view.observations(run).statuses].every((status) => STATUSES.includes(status));
  } catch {
    return false;
  }
}

/** Unlike a run that we have just written, one that is handed to us may hold anything. */
export async function openGivenRun(file: string): Promise<ViewedRun> {
  const run = await openRun(file);
  if (isWellFormed(run)) return run;
  throw usageError(
    'invalid_run',
    `${displayPath(file)} is damaged: some of its fields are missing or wrong. Use a copy, or run it again.`,
  );
}
