import type { Style } from '../../util/style.ts';
import { oneLine, plural } from '../../util/text.ts';
import type { InitResult } from './result.ts';

function scoreLines({ firstRun, tools, untested }: InitResult): string[] {
  if (!firstRun) return [];
  const { passed, noticed, unnoticed, share } = firstRun;
  const score = `Mutation score: ${Math.floor((share ?? 0) * 100)}%. They notice ${noticed} of ${plural(noticed + unnoticed, 'change')} to the tools' results; "webmcp-proof test --mutate" lists the rest.`;
  return [
    `${plural(passed, 'test passes', 'tests pass')}. Tools with tests: ${tools.length - untested.length} of ${tools.length}.`,
    ...(share === null ? [] : [score]),
  ];
}

export function initText(result: InitResult, style: Style): string {
  const { files, todo, untested } = result;
  const width = Math.max(...files.map(({ file }) => file.length));
  const lines = files.map(({ file, status, holds }) => {
    const [mark, about] = status === 'written' ? [style.green('✓'), holds] : ['-', 'exists, and is unchanged'];
    return `${mark} ${oneLine(file.padEnd(width))}  ${style.dim(about)}`;
  });
  const gaps = untested.map(({ tool, reason }) => `  ${oneLine(`${tool}: ${reason}`)}`);
  const steps = todo.map((line, at) => `${at + 1}. ${oneLine(line)}`);
  return [
    lines.join('\n'),
    files.every(({ status }) => status === 'kept') && !gaps.length && 'Nothing was written.',
    scoreLines(result).join('\n'),
    gaps.length && `${style.bold('No test for')}\n${gaps.join('\n')}`,
    steps.length && `${style.bold('To do')}\n${steps.join('\n')}`,
    'Run the tests: webmcp-proof test',
  ]
    .filter(Boolean)
    .join('\n\n');
}
