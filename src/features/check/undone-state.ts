// A tool that appears with some state, as checkout does with a filled cart, should go when that state is undone.
import type { Page } from '../../browser/types.ts';
import type { Audit, Subject } from '../../explore/audit.ts';
import { onlyReads } from '../../explore/probing/grade.ts';
import type { Lab } from '../../explore/site-map.ts';
import { checkAgainstSchema } from '../../schema/validate.ts';
import { isObject, type JsonObject, own, stableJson } from '../../util/json.ts';
import { show } from '../../util/text.ts';
import { callAgain, readersOf, unlessToolIsGone } from './read-back.ts';
import type { Issue } from './rule.ts';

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
export async function toolsOutlivingState(audit: Audit, lab: Lab): Promise<Issue[]> {
  const readers = readersOf(audit)
    .filter(({ after }) => !after.length)
    .slice(0, MOST.readers);
  const writers = audit.subjects.filter(({ tool }) => !onlyReads(tool) && tool.kind === 'script');
  const gated = writers.filter(({ tool, after }) => after.length && !OUTLIVES.test(tool.name)).slice(0, MOST.gated);
  if (!readers.length || !gated.length) return [];

  const stateOf = async (page: Page): Promise<string> => {
    const answers = [];
    for (const reader of readers) answers.push((await callAgain(page, reader))?.value ?? null);
    return stableJson(answers);
  };
  const initial = await lab.withPage((page) => page.listTools().then(() => stateOf(page)));

  const tryUndoing = async (subject: Subject, page: Page): Promise<Issue[]> => {
    const enabler = subject.after.at(-1);
    if (!enabler || (await stateOf(page)) === initial) return [];
    const made = { ...(isObject(enabler.call.value) && enabler.call.value), ...enabler.input };
    const undoers = writers.filter(
      ({ tool, recipe }) =>
        recipe && !recipe.step.confirmed && tool !== subject.tool && tool.name !== enabler.tool.name,
    );
    for (const undoer of undoers.slice(0, MOST.undoers)) {
      const input = undoingInput(undoer, made);
      await page.call(undoer.tool.name, input, { waitMs: 0, validate: false }).catch(unlessToolIsGone);
      if ((await stateOf(page)) !== initial) continue;
      if (!(await page.listTools()).some(({ name }) => name === subject.tool.name)) return [];
      const message = `It appears only after ${enabler.tool.name}, but stays listed once that is undone.`;
      const evidence = [`After ${undoer.tool.name} ${show(input, 100)}, the read tools answer as on a fresh page`];
      const fix = 'Abort its registration signal when it can no longer be used.';
      return [{ message, evidence, fix, subject, needs: undoer, severity: 'warning' }];
    }
    return [];
  };
  const trials = gated.map((subject) =>
    lab.withTool(subject, ({ page }) => tryUndoing(subject, page)).catch(unlessToolIsGone),
  );
  return (await Promise.all(trials)).flatMap((issues) => issues ?? []);
}
