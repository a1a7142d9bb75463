import type { Page } from '../browser/types.ts';
import type { Tool } from '../model/records.ts';
import { ignore } from '../util/async.ts';

/** The catalog once the named tools are there, or once the wait for them is over. */
export async function catalogWith(page: Page, names: readonly string[], waitMs?: number): Promise<Tool[]> {
  const offered = new Set((await page.listTools({ waitMs })).map(({ name }) => name));
  const late = [...new Set(names)].filter((name) => !offered.has(name));
  if (!late.length) return page.tools();
  await Promise.all(late.map((name) => page.findTool(name, { waitMs }).catch(ignore)));
  return page.listTools({ waitMs: 0 });
}
