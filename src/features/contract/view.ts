import type { Style } from '../../util/style.ts';
import { listOf, oneLine, plural } from '../../util/text.ts';
import type { ContractReport } from './report.ts';

function changesText(changes: ContractReport['changes'], style: Style): string {
  const paint = { breaking: style.red, review: style.yellow, safe: style.green };
  const tools = [...new Set(changes.map(({ tool }) => tool))].map((tool) => {
    const own = changes.filter((change) => change.tool === tool);
    const lines = own.map(({ level, message, pages }) => {
      const where = pages ? style.dim(oneLine(` (on ${listOf(pages, 5)})`)) : '';
      return `  ${paint[level](level.padEnd(8))}  ${oneLine(message)}${where}`;
    });
    const usages = (own[0]?.touches ?? []).map(({ kind, file, line, name }) =>
      style.dim(oneLine(`  touches   ${kind} ${file}:${line}${name ? `, ${name}` : ''}`)),
    );
    const more = usages.length > 10 ? [style.dim(`            and ${usages.length - 10} more; --json lists all`)] : [];
    return [style.bold(oneLine(tool)), ...lines, ...usages.slice(0, 10), ...more].join('\n');
  });
  return tools.join('\n\n');
}

export function reportText({ tools, against, changes, counts }: ContractReport, style: Style): string {
  const result = changes.length ? `${plural(changes.length, 'change')}, all safe` : 'no change';
  const summary = `${style.green('✓')} ${oneLine(`${plural(tools, 'tool')} compared with ${against}: ${result}`)}`;
  return [changesText(changes, style), counts.breaking || counts.review ? '' : summary].filter(Boolean).join('\n\n');
}
