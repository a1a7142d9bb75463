import type { RunKind } from '../model/run.ts';
import type { RunView, ViewedRun } from '../model/view.ts';
import { readRun } from '../runtime/run-file.ts';

const VIEWS: Record<RunKind, () => Promise<{ view: RunView }>> = {
  test: async () => (await import('../features/suite/index.ts')).loadTestView(),
  drill: async () => (await import('../features/drill/index.ts')).loadDrillView(),
  eval: async () => (await import('../features/eval/index.ts')).loadEvalView(),
  check: async () => (await import('../features/check/index.ts')).loadCheckView(),
};

/** Reads a run file, and loads the view of its kind. */
export async function openRun(file: string): Promise<ViewedRun> {
  const run = await readRun(file);
  return { ...run, view: (await VIEWS[run.kind]()).view };
}

export const loadAllViews = (): Promise<unknown> => Promise.all(Object.values(VIEWS).map((load) => load()));
