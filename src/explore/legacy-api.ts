// Asking for navigator.modelContext proves nothing, as the page may fall back on the new API. So it is loaded twice
// more, with the old API forwarded and without it, and the two catalogs are compared.
import type { Page } from '../browser/types.ts';
import type { Diagnostic, Tool } from '../model/records.ts';
import { ignore } from '../util/async.ts';
import { DEFAULTS } from '../util/limits.ts';
import { listOf, plural } from '../util/text.ts';
import type { Subject } from './audit.ts';
import { createLab } from './lab.ts';
import type { Probing } from './probing/caller.ts';
import { changedState } from './probing/grade.ts';
import { isSameTool, type Site, Stage } from './probing/stage.ts';

const MOST_REPLAYS = 4;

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

/** The tools that the page would register on the old API after a call, had it found that API. */
async function revealedByCalls(probing: Probing, subjects: Subject[]): Promise<Tool[]> {
  const lab = createLab({ ...probing, site: { ...probing.site, legacyApi: true } }, (work) => work());
  const changesView = ({ recipe }: Subject): boolean =>
    !!recipe && (!!recipe.step.call.pageChanges || changedState(recipe.step.call, recipe.step.tool));
  const revealed: Tool[] = [];
  for (const subject of subjects.filter(changesView).slice(0, MOST_REPLAYS)) {
    const tools = lab.withTool(subject, ({ page, call }) => call().then(() => page.tools()));
    revealed.push(...((await tools.catch(ignore)) ?? []));
  }
  // One that appeared without the old API too has a fallback.
  return revealed.filter((each) => !subjects.some(({ tool }) => isSameTool(tool, each)));
}

/**
 * The page's diagnostics. One about the old API has `tools` only if visitors were seen to lack those.
 * `subjects` include the tools that appeared after a call.
 */
export async function verifiedDiagnostics(probing: Probing, control: Page, subjects: Subject[]): Promise<Diagnostic[]> {
  const { site } = probing;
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
    const found = [...subjects.map(({ tool }) => tool), ...control.tools()];
    if (suspected.length && !site.harness.settings.browser.legacyApi)
      found.push(...(await revealedByCalls(probing, subjects)));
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
