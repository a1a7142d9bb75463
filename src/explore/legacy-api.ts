// Asking for navigator.modelContext proves nothing, as the page may fall back on the new API. So it is loaded twice
// more, with the old API forwarded and without it, and the two catalogs are compared.
import type { Page } from '../browser/types.ts';
import type { Diagnostic, Tool } from '../model/records.ts';
import { DEFAULTS } from '../util/limits.ts';
import { listOf, plural } from '../util/text.ts';
import { isSameTool, type Site, Stage } from './probing/stage.ts';

const isAboutEntryPoint = ({ code }: Diagnostic): boolean => code === 'legacy_api' || code === 'polyfill_only';

async function onFreshPage<T>(site: Site, legacyApi: boolean, read: (page: Page) => Promise<T>): Promise<T> {
  const { page } = await Stage.open({ ...site, legacyApi });
  try {
    await page.listTools({ waitMs: site.waitMs });
    return await read(page);
  } finally {
    await page.close();
  }
}

/**
 * The page's diagnostics. One about the old API has `tools` only if visitors were seen to lack those.
 * `found` are all tools of the audit, those that appeared after a call too.
 */
export async function verifiedDiagnostics(site: Site, control: Page, found: Tool[]): Promise<Diagnostic[]> {
  const diagnostics = await control.diagnostics();
  if (!(await control.usesLegacyApi())) return diagnostics;
  const forwarded = await onFreshPage(site, true, async (page) => ({
    tools: page.tools().filter(({ legacyApi }) => legacyApi),
    diagnostics: await page.diagnostics(),
  }));
  return onFreshPage(site, false, async (visitor) => {
    const missing = (tools: Tool[]): Tool[] =>
      tools.filter((tool) => tool.legacyApi && !visitor.tools().some((each) => isSameTool(each, tool)));
    await visitor.events.until(() => !missing(forwarded.tools).length, site.waitMs ?? DEFAULTS.firstToolMs);
    const suspected = (await visitor.diagnostics()).filter(isAboutEntryPoint);
    // Tools that need an earlier call cannot be compared. They are lost if the page never turns to the new API.
    const lost = [
      ...new Set(missing([...forwarded.tools, ...(suspected.length ? found : [])]).map(({ name }) => name)),
    ];
    const others = diagnostics.filter((each) => !isAboutEntryPoint(each));
    if (!lost.length) return [...others, ...suspected];
    const message =
      `Visitors do not get ${plural(lost.length, 'tool')}, registered only on navigator.modelContext, ` +
      `which Chrome 152 removed: ${listOf(lost, 8)}.`;
    const source = forwarded.tools[0]?.source ?? forwarded.diagnostics.find(isAboutEntryPoint)?.source;
    return [...others, { code: 'legacy_api', message, tools: lost, source }];
  });
}
