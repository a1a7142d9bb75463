import type { HealthCheck } from '../../model/health-check.ts';
import type { Style } from '../../util/style.ts';
import { printable } from '../../util/text.ts';

const NAME_WIDTH = 13;

export function checkText({ name, status, message }: HealthCheck, style: Style): string {
  const mark = { ok: style.green('✓'), warning: style.yellow('!'), failed: style.red('✗'), not_tested: style.dim('-') };
  const text = status === 'not_tested' ? `not tested: ${message}` : message;
  return `${mark[status]} ${name.padEnd(NAME_WIDTH)} ${printable(text).replaceAll('\n', `\n${' '.repeat(NAME_WIDTH + 3)}`)}`;
}
