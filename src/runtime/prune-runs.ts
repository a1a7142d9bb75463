import { readdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readRun } from './run-file.ts';

/** Only files that RunWriter named, so a run that the user renamed is kept. */
const RUN_FILE = /^\d{8}T\d{6}-[a-z]+-[0-9a-f]{6}\.jsonl$/;
/** A run without an end may still be running in another process. */
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

async function removeRun(file: string, modifiedMs: number): Promise<void> {
  if (Date.now() - modifiedMs < ABANDONED_AFTER_MS && !(await readRun(file)).end) return;
  rmSync(file);
  const screenshots = join(dirname(file), 'screenshots');
  const prefix = `${basename(file, '.jsonl')}-`;
  for (const name of readdirSync(screenshots)) if (name.startsWith(prefix)) rmSync(join(screenshots, name));
}

/** Keeps `latest` and the newest runs beside it, `keep` in all. What cannot be deleted is left for the next run. */
export async function pruneRuns(latest: string, keep: number): Promise<void> {
  const folder = dirname(latest);
  const others = readdirSync(folder)
    .filter((name) => RUN_FILE.test(name) && join(folder, name) !== latest)
    .map((name) => join(folder, name))
    .map((file) => ({ file, modifiedMs: statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.modifiedMs - a.modifiedMs);
  // Shards that run side by side read their files back once they have ended.
  const startedMs = statSync(latest).birthtimeMs;
  const old = others.slice(keep - 1).filter(({ modifiedMs }) => !startedMs || modifiedMs < startedMs);
  await Promise.allSettled(old.map(({ file, modifiedMs }) => removeRun(file, modifiedMs)));
}
