import type { ShownEvidence } from '../features/evidence/index.ts';
import type { Strictness } from '../model/run-verdict.ts';
import type { ViewedRun } from '../model/view.ts';
import type { Style } from '../util/style.ts';

export interface RenderOptions extends Strictness {
  /** Without colours unless the report goes to a terminal. */
  style: Style;
  /** The evidence that the runs belong to. */
  evidence?: ShownEvidence;
}

/** Turns one run, or several of any kinds, into the text of a report. */
export type Render = (runs: ViewedRun[], options: RenderOptions) => string | Promise<string>;
