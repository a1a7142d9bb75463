import type { ToolsExpect } from '../../../config/steps-expect.ts';
import type { Path } from '../../../model/path.ts';
import type { Tool } from '../../../model/records.ts';
import { resolveText } from '../../../model/references.ts';
import type { Json } from '../../../util/json.ts';
import { didYouMean } from '../../../util/suggest.ts';
import { listOf } from '../../../util/text.ts';
import type { FailedCheck, JudgeContext, StepContext } from '../types.ts';
import { compare } from './compare.ts';

function judgeCatalog(expect: ToolsExpect, tools: Tool[], context: JudgeContext): FailedCheck[] {
  const names = [...new Set(tools.map(({ name }) => name))];
  const named = (written: string): string => resolveText(written, context.scope);
  const failed = (at: Path, expected: string, message: string, code?: string): FailedCheck[] => [
    { at: ['expect', 'tools', ...at], message, code, expected, actual: names },
  ];
  const present = (name: string, at: Path): FailedCheck[] => {
    if (names.includes(name)) return [];
    const offers = names.length ? `The page offers: ${listOf(names)}` : 'The page offers no tools.';
    return failed(
      at,
      `${name} to be present`,
      `No tool "${name}".${didYouMean(name, names)} ${offers}`,
      'webmcp_tool_not_found',
    );
  };
  const absent = (name: string, at: Path): FailedCheck[] =>
    names.includes(name)
      ? failed(at, `${name} to be absent`, `The page offers "${name}", expected it to be absent`)
      : [];
  const declares = (key: 'schema' | 'annotations', field: 'inputSchema' | 'annotations'): FailedCheck[] =>
    Object.entries(expect[key] ?? {}).flatMap(([name, pattern]) => [
      ...present(name, [key, name]),
      ...tools
        .filter((tool) => tool.name === name)
        .flatMap((tool) =>
          compare(`The ${field} of ${name} has`, tool[field] as Json, pattern, ['expect', 'tools', key, name], context),
        ),
    ]);
  const exactly = expect.exactly?.map(named);
  return [
    ...(expect.present ?? []).flatMap((name, index) => present(named(name), ['present', index])),
    ...(expect.absent ?? []).flatMap((name, index) => absent(named(name), ['absent', index])),
    ...(exactly ?? []).flatMap((name, index) => present(name, ['exactly', index])),
    ...names.flatMap((name) => (!exactly || exactly.includes(name) ? [] : absent(name, ['exactly']))),
    ...declares('schema', 'inputSchema'),
    ...declares('annotations', 'annotations'),
  ];
}

/** Waits until the catalog is as expected. */
export async function judgeTools(expect: ToolsExpect, context: StepContext): Promise<FailedCheck[]> {
  const { page, waitMs } = context;
  const holds = (): boolean => !judgeCatalog(expect, page.tools(), context).length;
  // Judged once outside the listener, where a bad reference could not be caught.
  if (!holds()) await page.listTools({ waitMs: 0 });
  await page.awaitTools(holds, waitMs);
  if (holds() && !expect.absent && !expect.exactly) return [];
  // A tool that is not there yet is not absent, so absence counts only in a catalog that has stopped changing.
  return judgeCatalog(expect, await page.listTools(holds() ? {} : { waitMs: 0 }), context);
}
