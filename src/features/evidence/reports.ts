import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Run } from '../../model/run.ts';
import type { ShownEvidence } from '../../report/overview.ts';
import { renderHtml } from '../../report/reporters/html.ts';
import { renderMarkdown } from '../../report/reporters/markdown.ts';
import { readRun } from '../../runtime/run-file.ts';
import { usageError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { editsOf, type Loaded } from './check.ts';
import { allGates } from './view/words.ts';

const TAIL_BYTES = 16 * 1024;

function tailOf(file: string): string {
  const from = Math.max(0, statSync(file).size - TAIL_BYTES);
  const [descriptor, bytes] = [openSync(file, 'r'), Buffer.alloc(TAIL_BYTES)];
  const text = bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, TAIL_BYTES, from));
  closeSync(descriptor);
  return from ? `… (the log has more)\n${text.slice(text.indexOf('\n') + 1)}` : text;
}

/** A run file names its screenshots where they were while the gate ran. */
async function readKeptRun(file: string): Promise<Run> {
  const run = await readRun(file);
  for (const { screenshot } of run.kind === 'test' ? run.results : []) {
    if (screenshot) screenshot.file = displayPath(join(dirname(file), 'screenshots', basename(screenshot.file)));
  }
  return run;
}

/** Evidence with its logs and runs, for a report. Of edited evidence, no other file is read. */
async function loadShown(loaded: Loaded): Promise<{ shown: ShownEvidence; runs: Run[] }> {
  const { evidence, file } = loaded;
  const edits = await editsOf(loaded);
  const gates = edits ? [] : allGates(evidence);
  const fileOf = (path: string): string => join(dirname(file), path);
  const logs = gates.flatMap(({ log }): [string, string][] => (log ? [[log, tailOf(fileOf(log))]] : []));
  const runs = await Promise.all(gates.flatMap((gate) => gate.runs).map((path) => readKeptRun(fileOf(path))));
  return { shown: { evidence, logs: new Map(logs), edits }, runs };
}

export interface EvidenceReports {
  render(reporter: string): { text: string; ending: string };
  edits?: string;
}

export async function evidenceReports(loaded: Loaded): Promise<EvidenceReports> {
  const { shown, runs } = await loadShown(loaded);
  const render: EvidenceReports['render'] = (reporter) => {
    if (reporter === 'html') return { text: renderHtml(runs, {}, shown), ending: 'html' };
    if (reporter === 'markdown') return { text: renderMarkdown(runs, {}, shown), ending: 'md' };
    throw usageError('usage', `Evidence is reported as html or markdown. For ${reporter}, name its run files instead.`);
  };
  return { render, edits: shown.edits };
}
