// Workflow commands, which GitHub Actions turns into annotations on the lines of a pull request.
import { appendFileSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { runCases } from '../../model/run-verdict.ts';
import type { ReportCase } from '../../model/view.ts';
import { writeError } from '../../util/files.ts';
import { oneLine, printable, truncate } from '../../util/text.ts';
import type { Render } from '../render.ts';
import { render as renderMarkdown } from './markdown.ts';

const escapeData = (text: string): string => printable(text).replaceAll('%', '%25').replaceAll('\n', '%0A');
const escapeProperty = (text: string): string =>
  escapeData(oneLine(text)).replaceAll(':', '%3A').replaceAll(',', '%2C');

function annotation({ name, status, message, details, location }: ReportCase): string {
  // GitHub takes paths from the root of the checkout, whichever folder a step runs in.
  const file = location && relative(process.env.GITHUB_WORKSPACE || '.', resolve(location.file)).replaceAll(sep, '/');
  const properties = Object.entries({ file, line: location?.line, col: location?.column, title: truncate(name, 250) })
    .flatMap(([key, value]) => (value === undefined ? [] : [`${key}=${escapeProperty(String(value))}`]))
    .join(',');
  return `::${status === 'passed' ? 'warning' : 'error'} ${properties}::${escapeData(truncate(details ?? message ?? name, 4_000))}\n`;
}

export const render: Render = async (runs, options) => {
  const summary = process.env.GITHUB_STEP_SUMMARY;
  try {
    if (summary) appendFileSync(summary, `\n${await renderMarkdown(runs, options)}`);
  } catch (error) {
    throw writeError(summary as string, error);
  }
  const cases = runs.flatMap((run) => runCases(run, options));
  const bad = ['failed', 'error'].flatMap((wanted) => cases.filter(({ status }) => status === wanted));
  // Findings below --fail-on.
  const findings = cases.filter(({ status, details }) => status === 'passed' && details);
  return [...bad, ...findings].map(annotation).join('');
};
