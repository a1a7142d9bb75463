import { loadCheckView } from '../features/check/index.ts';
import { loadDrillView } from '../features/drill/index.ts';
import { loadEvalView } from '../features/eval/index.ts';
import { loadTestView } from '../features/suite/index.ts';
import type { RunKind } from '../model/run.ts';
import type { RunView, ViewedRun } from '../model/view.ts';
import { readRun } from '../runtime/run-file.ts';

const VIEWS: Record<RunKind, () => Promise<{ view: RunView }>> = {
  test: loadTestView,
  drill: loadDrillView,
  eval: loadEvalView,
  check: loadCheckView,
};

/** Reads a run file, and loads the view of its kind. */
export async function openRun(file: string): Promise<ViewedRun> {
  const run = await readRun(file);
  return { ...run, view: (await VIEWS[run.kind]()).view };
}

export const loadAllViews = (): Promise<unknown> => Promise.all(Object.values(VIEWS).map((load) => load()));
