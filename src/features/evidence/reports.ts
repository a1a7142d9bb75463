import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { OpenRun, ViewedRun } from '../../model/view.ts';
import { displayPath } from '../../util/files.ts';
import { editsOf, type LoadedEvidence } from './check.ts';
import type { Evidence } from './format.ts';
import { allGates } from './view/words.ts';

/** Evidence, with what a report shows beside its own file. */
export interface ShownEvidence {
  evidence: Evidence;
  /** The end of each gate's log, by the log's path. */
  logs: Map<string, string>;
  /** How it differs from what `verify` wrote. */
  edits?: string;
}

const TAIL_BYTES = 16 * 1024;

function tailOf(file: string): string {
  const bytes = readFileSync(file);
  const text = bytes.subarray(-TAIL_BYTES).toString();
  return bytes.length > TAIL_BYTES ? `… (the log has more)\n${text.slice(text.indexOf('\n') + 1)}` : text;
}

/** A run file names its screenshots where they were while the gate ran. */
function withMovedScreenshots(run: ViewedRun): ViewedRun {
  for (const { screenshot } of run.results as { screenshot?: { file: string } }[]) {
    if (screenshot) screenshot.file = displayPath(join(dirname(run.file), 'screenshots', basename(screenshot.file)));
  }
  return run;
}

/** Evidence with its logs and runs, for a report. Of edited evidence, no other file is read. */
export async function loadShown(
  loaded: LoadedEvidence,
  openRun: OpenRun,
): Promise<{ shown: ShownEvidence; runs: ViewedRun[] }> {
  const { evidence, file } = loaded;
  const edits = editsOf(loaded);
  const gates = edits ? [] : allGates(evidence);
  const fileOf = (path: string): string => join(dirname(file), path);
  const logs = gates.flatMap(({ log }): [string, string][] => (log ? [[log, tailOf(fileOf(log))]] : []));
  const runs = await Promise.all(gates.flatMap((gate) => gate.runs).map((path) => openRun(fileOf(path))));
  return { shown: { evidence, logs: new Map(logs), edits }, runs: runs.map(withMovedScreenshots) };
}
