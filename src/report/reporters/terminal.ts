import { describeBrowser } from '../../model/calls.ts';
import type { Run } from '../../model/run.ts';
import { displayPath } from '../../util/files.ts';
import { oneLine, printable } from '../../util/text.ts';
import type { Render, RenderOptions } from '../reporters.ts';
import { skipProblem, stopProblem, viewOf } from '../views.ts';

function renderRun(run: Run, options: RenderOptions): string {
  const { style } = options;
  const problems = [stopProblem(run), skipProblem(run, options)].filter((problem) => problem !== undefined);
  const footer = [
    ...(run.browser ? [`Browser: ${describeBrowser(run.browser)}`] : []),
    `Run file: ${displayPath(run.file)}`,
  ];
  return [
    viewOf(run).terminal(run, style).trimEnd(),
    ...problems.map(({ message }) => `${style.red('✗')} ${printable(message)}`),
    footer.map((line) => style.dim(oneLine(line))).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export const render: Render = (runs, options) => `${runs.map((run) => renderRun(run, options)).join('\n\n')}\n`;
