import type { Style } from '../../util/style.ts';
import { oneLine } from '../../util/text.ts';
import type { InitResult } from './init.ts';

export function initText({ files, todo }: InitResult, style: Style): string {
  const width = Math.max(...files.map(({ file }) => file.length));
  const lines = files.map(({ file, status, holds }) => {
    const [mark, about] =
      status === 'written' ? [style.green('✓'), holds] : ['-', 'was there already, and is unchanged'];
    return `${mark} ${oneLine(file.padEnd(width))}  ${style.dim(about)}`;
  });
  const steps = todo.map((line, at) => `${at + 1}. ${oneLine(line)}`);
  return [
    lines.join('\n'),
    steps.length && `${style.bold('To fill in')}\n${steps.join('\n')}`,
    'Run the tests: webmcp-proof test',
  ]
    .filter(Boolean)
    .join('\n\n');
}
