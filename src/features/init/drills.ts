// Drafts a drill for each tool that was seen to create something on the server, if a way to count it was seen too.

import { isVolatileText } from '../../draft/content/volatile.ts';
import { isRead, type ScenarioPlanner } from '../../draft/suite/plan.ts';
import { placeOf, type Scenario } from '../../draft/suite/scenario.ts';
import { submitButtonOf } from '../../draft/suite/steps.ts';
import { literal } from '../../draft/syntax.ts';
import type { Subject } from '../../explore/audit.ts';
import type { RecipeStep } from '../../explore/recipe.ts';
import type { MappedPage } from '../../explore/site-map.ts';
import { writesOf } from '../../model/calls.ts';
import { formatPath } from '../../model/path.ts';
import type { Effect, RequestEffect } from '../../model/records.ts';
import { originOf } from '../../model/routes.ts';
import { parametersOf } from '../../schema/flatten.ts';
import { withValue } from '../../schema/sample/slots.ts';
import { isIdempotencyKey } from '../../semantics/idempotency-keys.ts';
import { ignore } from '../../util/async.ts';
import { isObject, type Json, type JsonObject } from '../../util/json.ts';
import { termsOf } from '../../util/words.ts';

interface DrillsDraft {
  drills: JsonObject[];
  /** The tools that create something, for which no count was found. */
  uncounted: string[];
}

const readsIn = (effects: Effect[]): RequestEffect[] =>
  effects.filter(
    (effect): effect is RequestEffect =>
      effect.kind === 'request' && !effect.write && effect.status === 200 && /^(fetch|xhr)$/.test(effect.via),
  );

/** Where an answer has its count. A total goes before a list, which may be cut off at a page size. */
function countPathIn(answer: Json): JsonObject | undefined {
  if (Array.isArray(answer) || typeof answer === 'number') return {};
  const fields = Object.entries(isObject(answer) ? answer : {});
  const lists = fields.filter(([, value]) => Array.isArray(value));
  const only = lists.length === 1 ? lists[0] : undefined;
  const length = Array.isArray(only?.[1]) ? only[1].length : undefined;
  const isCount = ([name, value]: [string, Json]): boolean =>
    only
      ? /^(total|count)/i.test(name) && value === length && value > 0
      : typeof value === 'number' && /count$/i.test(name);
  const [name] = fields.find(isCount) ?? only ?? [];
  return name === undefined ? undefined : { countPath: literal(formatPath([name])) };
}

function countByTool(
  writer: Subject,
  isTarget: (read: RequestEffect) => boolean,
  readers: Subject[],
): JsonObject | undefined {
  const noun = termsOf(writer.tool.name).at(-1);
  for (const { tool, recipe } of readers) {
    if (!recipe || recipe.setup.length || Object.keys(recipe.step.input).length) continue;
    if (!writer.beside.some(({ name }) => name === tool.name)) continue;
    const reads = readsIn(recipe.step.call.effects);
    const path = countPathIn(recipe.step.call.value);
    if (path && (reads.some(isTarget) || (reads.length > 0 && termsOf(tool.name).at(-1) === noun)))
      return { countTool: tool.name, ...path };
  }
  return undefined;
}

/** Only a URL that the page itself reads is asked: a GET that no page sends might act. */
async function countByUrl(
  { lab, url }: MappedPage,
  isTarget: (read: RequestEffect) => boolean,
  readers: Subject[],
): Promise<JsonObject | undefined> {
  const effects = readers.flatMap(({ recipe }) => recipe?.step.call.effects ?? []);
  return lab.withPage(
    async (page) => {
      await page.settled();
      const read = readsIn(effects).find(
        (each) => each.method === 'GET' && isTarget(each) && originOf(each.url) === originOf(url),
      );
      const { pathname = '', search = '' } = read ? new URL(read.url) : {};
      if (!read || search || isVolatileText(pathname)) return undefined;
      const { status, body } = await page.request({ url: read.url });
      const path = status === 200 ? countPathIn(body) : undefined;
      return path && { countUrl: literal(pathname), ...path };
    },
    (page) => void page.events.on((event) => event.type === 'effect' && effects.push(event.effect)),
  );
}

function drillOf({ tool, bindings, submitted }: RecipeStep, { start, steps }: Scenario, count: JsonObject): JsonObject {
  const prepare = steps.map(({ step }) => step);
  const input = (prepare.pop()?.input ?? {}) as JsonObject;
  const fresh = bindings.filter(({ source }) => source.kind === 'fresh');
  const params = fresh.reduce((rest, { at }) => withValue(rest, at, '${key}'), input);
  const key = parametersOf(tool.inputSchema).find(isIdempotencyKey);
  return {
    name: `${tool.name} writes once, whatever the network does`,
    ...placeOf(start),
    skip: 'it makes real writes. Check its params and its count, then remove this line',
    drill: {
      tool: tool.name,
      params: { ...params, ...(key && { [key]: '${key}' }) },
      ...(submitted && { button: submitButtonOf(tool) }),
      ...count,
      ...(prepare.length > 0 && { prepare }),
    },
  };
}

export async function draftDrills(planners: ScenarioPlanner[]): Promise<DrillsDraft> {
  const draft: DrillsDraft = { drills: [], uncounted: [] };
  const readers = planners.map(({ subject }) => subject).filter(isRead);
  for (const planner of planners) {
    const { subject, page } = planner;
    const { recipe, tool } = subject;
    // An update or a deletion makes no second record when it is repeated.
    const write = writesOf(recipe?.step.call.effects ?? []).find(
      (each) => each.kind === 'socket' || each.method === 'POST',
    );
    if (!recipe || !write || recipe.step.confirmed || isRead(subject)) continue;
    const { pathname } = new URL(write.url);
    const isTarget = (read: RequestEffect): boolean =>
      !write.operation && [pathname, `${pathname}/count`].includes(new URL(read.url).pathname);
    const count = countByTool(subject, isTarget, readers) ?? (await countByUrl(page, isTarget, readers).catch(ignore));
    if (count) draft.drills.push(drillOf(recipe.step, await planner.plainCall(recipe), count));
    else if (!draft.uncounted.includes(tool.name)) draft.uncounted.push(tool.name);
  }
  return draft;
}
