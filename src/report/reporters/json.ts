import { runData, runProblem } from '../../model/run-verdict.ts';
import { worstProblem } from '../../util/errors.ts';
import { printable } from '../../util/text.ts';
import type { Render } from '../render.ts';

/** The document that `--json` prints, with a version. Several runs are listed under `data.runs`. */
export const render: Render = (runs, options) => {
  const problem = worstProblem(runs.map((run) => runProblem(run, options)));
  const each = runs.map((run) => ({ kind: run.kind, ...runData(run) }));
  const report = {
    formatVersion: 1,
    success: !problem,
    data: each.length === 1 ? each[0] : { runs: each },
    error: problem?.message ?? null,
    code: problem?.code ?? 'ok',
  };
  return `${printable(JSON.stringify(report, null, 2))}\n`;
};
