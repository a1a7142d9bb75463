// A tool that appears with some state, as checkout does with a filled cart, should go when that state is undone.
import type { Page } from '../../../browser/types.ts';
import type { Subject } from '../../../explore/audit.ts';
import { onlyReads } from '../../../explore/probing/grade.ts';
import type { MappedPage } from '../../../explore/site-map.ts';
import { checkAgainstSchema } from '../../../schema/validate.ts';
import { isObject, type JsonObject, own, stableJson } from '../../../util/json.ts';
import { show } from '../../../util/text.ts';
import { callAgain, callEach, readersOf, tryEach } from '../experiment.ts';
import type { Issue } from '../rule.ts';

const MOST = { readers: 4, gated: 3, undoers: 4 };
/** An undo or a history tool appears in the same way, and rightly stays. */
const OUTLIVES = /undo|redo|restore/i;

/** The tool's usual input, about the thing that `enabler` made, with its numbers at zero where the schema allows. */
function undoingInput({ tool, recipe }: Subject, enabler: JsonObject): JsonObject {
  const entries = Object.entries(recipe?.step.input ?? {}).map(([name, value]) => [name, own(enabler, name) ?? value]);
  const zeroed = Object.fromEntries(entries.map(([name, value]) => [name, typeof value === 'number' ? 0 : value]));
  return checkAgainstSchema(zeroed, tool.inputSchema).kind === 'invalid' ? Object.fromEntries(entries) : zeroed;
}

/** The state counts as undone once every read tool answers as on a fresh page, having answered otherwise before. */
export async function toolsOutlivingState(mapped: MappedPage): Promise<Issue[]> {
  const readers = readersOf(mapped.subjects)
    .filter(({ after }) => !after.length)
    .slice(0, MOST.readers);
  const writers = mapped.subjects.filter(({ tool }) => !onlyReads(tool) && tool.kind === 'script');
  const gated = writers.filter(({ tool, after }) => after.length && !OUTLIVES.test(tool.name)).slice(0, MOST.gated);
  if (!readers.length || !gated.length) return [];

  const stateOf = async (page: Page): Promise<string> =>
    stableJson((await callEach(page, readers)).map((read) => read?.value ?? null));
  const initial = await mapped.lab.withPage((page) => page.listTools().then(() => stateOf(page)));

  return tryEach('Undoing its state', mapped, gated, async ({ page }, subject) => {
    const enabler = subject.after.at(-1);
    if (!enabler || (await stateOf(page)) === initial) return [];
    const made = { ...(isObject(enabler.call.value) && enabler.call.value), ...enabler.input };
    const undoers = writers.filter(
      ({ tool, recipe }) =>
        recipe && !recipe.step.confirmed && tool !== subject.tool && tool.name !== enabler.tool.name,
    );
    for (const undoer of undoers.slice(0, MOST.undoers)) {
      const input = undoingInput(undoer, made);
      await callAgain(page, { toolName: undoer.tool.name, input }, 'all');
      if ((await stateOf(page)) !== initial) continue;
      if (!(await page.listTools()).some(({ name }) => name === subject.tool.name)) return [];
      const message = `It appears only after ${enabler.tool.name}, but stays listed once that is undone.`;
      const evidence = [`After ${undoer.tool.name} ${show(input, 100)}, the read tools answer as on a fresh page`];
      const fix = 'Abort its registration signal when it can no longer be used.';
      return [{ message, evidence, fix, needs: undoer, severity: 'warning' }];
    }
    return [];
  });
}
