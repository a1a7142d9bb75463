import { describeBrowser } from '../../model/calls.ts';
import { skipProblem, stopProblem } from '../../model/run-verdict.ts';
import type { ViewedRun } from '../../model/view.ts';
import { displayPath } from '../../util/files.ts';
import { oneLine, printable } from '../../util/text.ts';
import type { Render, RenderOptions } from '../render.ts';

function renderRun(run: ViewedRun, options: RenderOptions): string {
  const { style } = options;
  const problems = [stopProblem(run), skipProblem(run, options)].filter((problem) => problem !== undefined);
  const footer = [
    ...(run.browser ? [`Browser: ${describeBrowser(run.browser)}`] : []),
    `Run file: ${displayPath(run.file)}`,
  ];
  return [
    run.view.terminal(run, style).trimEnd(),
    ...problems.map(({ message }) => `${style.red('✗')} ${printable(message)}`),
    footer.map((line) => style.dim(oneLine(line))).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export const render: Render = (runs, options) => `${runs.map((run) => renderRun(run, options)).join('\n\n')}\n`;
