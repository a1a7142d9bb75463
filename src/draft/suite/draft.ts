// Drafts a suite from a site map: a test of each page's catalog, and the tests of each tool.
import { availableParallelism } from 'node:os';
import type { Subject } from '../../explore/audit.ts';
import { saysReadOnly } from '../../explore/probing/grade.ts';
import type { RecipeStep } from '../../explore/recipe.ts';
import type { MappedPage } from '../../explore/site-map.ts';
import { writesOf } from '../../model/calls.ts';
import { isLoopback } from '../../model/routes.ts';
import type { Harness } from '../../runtime/harness.ts';
import { succeeded } from '../../semantics/outcome.ts';
import { inParallel } from '../../util/async.ts';
import { asProofError } from '../../util/errors.ts';
import { groupBy } from '../../util/group.ts';
import { type Json, type JsonObject, sameJson } from '../../util/json.ts';
import { isIdName, isVolatileText } from '../content/volatile.ts';
import { literal } from '../syntax.ts';
import { fieldOf, partsOf } from '../values.ts';
import { isRead, ScenarioPlanner } from './plan.ts';
import { type Recorded, recordTest, type SiteContext } from './record.ts';
import { placeOf, type Start } from './scenario.ts';
import { fixedIdsIn, startOf, startWithIds } from './start.ts';
import type { TrialOptions } from './trial.ts';

export interface SuiteDraft {
  tests: JsonObject[];
  /** The tools that got no test. */
  untested: { tool: string; reason: string }[];
  /** The names of the tests that could not be recorded for another day. */
  dependOnDate: string[];
  /** The tools whose tests send an id as it was recorded, since no step could be found that gives it. */
  withFixedIds: string[];
  starts: Map<MappedPage, Start>;
  /** One for each tool, on the page where it was explored. */
  planners: ScenarioPlanner[];
}

interface DraftOptions extends TrialOptions {
  /** A page's URL as the suite names it. */
  storedUrl(page: MappedPage): string | undefined;
  /** The tools that have tests already. With it, pages get no test of their catalog. */
  tested?: ReadonlySet<string>;
}

/** The values of the fields that the site's answers call ids. A word such as "open" is no id wherever it occurs. */
function idsIn(subjects: Subject[]): Set<string> {
  const parts = subjects.flatMap(({ recipe }) => (recipe ? partsOf(recipe.step.call.value) : []));
  const ids = parts.filter(({ path, value }) => typeof value !== 'object' && isIdName(fieldOf(path)));
  return new Set(ids.map(({ value }) => String(value)).filter((id) => /\d/.test(id)));
}

function catalogTest({ catalog, subjects }: MappedPage, start: Start, alone: boolean): JsonObject[] {
  const present = [...new Set(catalog.map(({ name }) => name))].filter((name) => !isVolatileText(name));
  // Tools that a call on this page brings up must not be there before it.
  const later = subjects.filter(
    ({ tool, after }) => !present.includes(tool.name) && present.includes(after[0]?.tool.name ?? ''),
  );
  const absent = [...new Set(later.map(({ tool }) => tool.name))];
  if (!present.length) return [];
  const steps = [{ expect: { tools: literal({ present, ...(absent.length > 0 && { absent }) }) } }];
  const title = (alone ? 'the page' : start.title) + (start.state ? ` in the state ${start.state}` : '');
  const setup = start.steps.length > 0 && { setup: start.steps };
  return [{ name: `${title} offers its tools`, ...placeOf(start), ...setup, steps }];
}

/** A tool or a page that was met twice is tested once, unless it behaves differently. Names stay unique. */
function withoutRepeats(tests: JsonObject[]): JsonObject[] {
  const [seen, counts] = [new Set<string>(), new Map<Json | undefined, number>()];
  return tests.flatMap((test): JsonObject[] => {
    const key = JSON.stringify([test.name, test.steps]);
    if (seen.has(key)) return [];
    seen.add(key);
    const count = (counts.get(test.name) ?? 0) + 1;
    counts.set(test.name, count);
    return [count > 1 ? { ...test, name: `${test.name} (${count})` } : test];
  });
}

/** What a test expects, and from which state. */
const checkedBy = (test?: JsonObject): Json[] => [
  test?.setup ?? null,
  ...((test?.steps ?? []) as JsonObject[]).map(({ expect }) => expect ?? null),
];

/** Why a test would pin a fault, or could not name the tool. */
function untestableReason({ tool, beside, recipe }: Subject): string | undefined {
  if (beside.filter(({ name }) => name === tool.name).length > 1) return 'Several frames offer a tool of this name.';
  const writes = writesOf(recipe?.step.call.effects ?? []);
  return saysReadOnly(tool) && writes.some(({ certain }) => certain) ? 'It has readOnlyHint, but writes.' : undefined;
}

/** A cart's recipe fills it first, yet reading it also shows what any other action did. */
const answersWithoutSetup = ({ recipe, observations }: Subject): boolean =>
  !recipe?.setup.length ||
  observations.some(
    ({ setup, probe, call }) => !setup.length && succeeded(call) && sameJson(probe.input, recipe.step.input),
  );

export async function draftSuite(harness: Harness, pages: MappedPage[], options: DraftOptions): Promise<SuiteDraft> {
  const all = pages.flatMap(({ subjects }) => subjects);
  const isLive = pages.some(({ url }) => /^https?:/.test(url) && !isLoopback(url));
  const site: SiteContext = {
    redactor: harness.settings.redactor,
    ids: idsIn(all),
    isLive,
    allowLoadWrites: options.allowLoadWrites,
    waitMs: options.waitMs,
  };
  const starts = new Map<MappedPage, Start>();
  for (const page of pages) starts.set(page, await startOf(page, pages, options.storedUrl));
  const reads: RecipeStep[] = all
    .filter((subject) => isRead(subject) && answersWithoutSetup(subject))
    .flatMap(({ recipe }) => recipe?.step ?? [])
    .filter(({ bindings, call }) => !bindings.length && !writesOf(call.effects).length)
    .sort((a, b) => Object.keys(a.input).length - Object.keys(b.input).length);

  const producers = [...starts].flatMap(([{ subjects }, start]) =>
    subjects.flatMap(({ recipe }) =>
      recipe && !recipe.setup.length && reads.includes(recipe.step) ? { step: recipe.step, start } : [],
    ),
  );
  const withFixedIds = new Set<string>();
  const needsTests = ({ tool }: Subject): boolean => !options.tested?.has(tool.name);
  const planners = [...starts].flatMap(([page, pageStart]) =>
    page.subjects
      .filter(({ coveredOn }) => !coveredOn)
      .map((subject) => {
        const fixedIds = subject.recipe ? fixedIdsIn(subject.recipe, page, site.ids) : [];
        const start = startWithIds(pageStart, fixedIds, producers);
        if (fixedIds.length && !start.references && needsTests(subject)) withFixedIds.add(subject.tool.name);
        return new ScenarioPlanner(subject, page, start, site);
      }),
  );
  const work = planners.filter(({ subject }) => needsTests(subject));
  const results = new Map<Subject, Recorded[]>();
  const draftTool = async (planner: ScenarioPlanner): Promise<void> => {
    const { subject } = planner;
    const problem = untestableReason(subject);
    const recorded: Recorded[] = problem ? [{ problem }] : [];
    for (const scenario of problem ? [] : await planner.scenarios(reads)) {
      recorded.push(
        await recordTest(harness, scenario, site, isRead(subject)).catch((error) => {
          if (harness.signal?.aborted || asProofError(error).cause) throw error;
          return { problem: asProofError(error).message };
        }),
      );
      // Without a test of its answer, tests of its refusals would make the tool look covered.
      if (!recorded[0]?.test) break;
    }
    // Other input that shows nowhere in what is expected only repeats the first test.
    const repeatsFirst = ({ test }: Recorded, at: number): boolean =>
      at > 0 && test !== undefined && sameJson(checkedBy(test), checkedBy(recorded[0]?.test));
    results.set(
      subject,
      recorded.filter((each, at) => !repeatsFirst(each, at)),
    );
  };
  await inParallel(work, isLive ? 1 : Math.min(4, availableParallelism() + 1), draftTool, harness.signal);

  const testsOf = (subject: Subject): JsonObject[] =>
    (results.get(subject) ?? []).flatMap(({ test }) => (test ? [test] : []));
  const tests = pages.flatMap((page) => [
    ...(options.tested ? [] : catalogTest(page, starts.get(page) as Start, pages.length === 1)),
    ...page.subjects.flatMap(testsOf),
  ]);
  const tested = new Set(all.filter((subject) => testsOf(subject).length).map(({ tool }) => tool.name));
  const untested = work
    .filter(({ subject }) => !tested.has(subject.tool.name))
    .map(({ subject }) => {
      const { reason, fix } = subject.coverage;
      const problem = subject.recipe && results.get(subject)?.find((each) => each.problem)?.problem;
      return {
        tool: subject.tool.name,
        reason: problem ?? ([reason, fix].filter(Boolean).join(' ') || 'No call gave a real answer.'),
      };
    });
  return {
    tests: withoutRepeats(tests),
    untested: groupBy(untested, ({ tool }) => tool).map(([, [first]]) => first),
    dependOnDate: [...results.values()]
      .flat()
      .flatMap(({ test, dependsOnDate }) => (test && dependsOnDate ? String(test.name) : [])),
    withFixedIds: [...withFixedIds],
    starts,
    planners,
  };
}
