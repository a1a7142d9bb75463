// Explores a site with writes blocked, and writes the files of a project that tests it.
import { join, relative } from 'node:path';
import { CONTRACT_VERSION } from '../../config/contract.ts';
import { draftSuite, type SuiteDraft } from '../../draft/suite/draft.ts';
import type { Start } from '../../draft/suite/scenario.ts';
import { literalUrl } from '../../draft/syntax.ts';
import { auditProblem } from '../../explore/audit.ts';
import { type ExploreOptions, exploreSite } from '../../explore/explore.ts';
import type { MappedPage } from '../../explore/site-map.ts';
import type { Harness } from '../../runtime/harness.ts';
import { storedUrl, withoutSecrets } from '../../runtime/origins.ts';
import { flagWords } from '../../runtime/site-flags.ts';
import { buildContract } from '../../schema/contract.ts';
import { checkError, type ProofError } from '../../util/errors.ts';
import { groupBy } from '../../util/group.ts';
import type { JsonObject } from '../../util/json.ts';
import { listOf, plural } from '../../util/text.ts';
import { draftConfig, longerWait, proposedReads } from './config.ts';
import { draftDrills } from './drills.ts';
import { draftEvals } from './evals.ts';
import { ProjectFiles, withSharedUrl } from './files.ts';
import { type PageNames, pageNamesOf } from './page-names.ts';
import { FILES } from './templates.ts';
import { draftWorkflow } from './workflow.ts';

export interface InitOptions extends Omit<ExploreOptions, 'seed' | 'crawl' | 'onPage'> {
  /** The tools that the project's suites call. With it, only tests for the others are written. */
  tested?: ReadonlySet<string>;
  /** How many errors `check` finds on a page that was reached from `start`. */
  countErrors(page: MappedPage, start: string): Promise<number>;
  log?(line: string): void;
}

/** The files are written, but the suite has not run yet. */
export interface ProjectDraft {
  files: ProjectFiles;
  /** Absent if no suite was written. */
  suite?: { path: string; tests: JsonObject[]; write(tests: JsonObject[]): void };
  /** The workflow needs this baseline, which `check` has yet to write for these pages. */
  baseline?: { path: string; urls: string[]; holds: string };
  tools: string[];
  untested: SuiteDraft['untested'];
  todo: string[];
}

type Todo = (string | false | undefined)[];

function noTools(pages: MappedPage[]): ProofError {
  const reasons = pages.flatMap(({ diagnostics }) => diagnostics).map(({ message }) => `\n  ${message}`);
  const login = pages.find(({ needsLogin }) => needsLogin);
  const advice = login
    ? ` ${login.name} redirects to a log-in. Add "login" steps to the config, or pass --storage-state.`
    : [...new Set(reasons)].join('') ||
      ' For tools behind a log-in pass --storage-state, and for tools that come late --wait MS.';
  const fact = pages.length > 1 ? `None of the ${pages.length} pages offers a tool` : 'The page offers no tools';
  return auditProblem(pages[0] as MappedPage) ?? checkError('no_tools', `${fact}, so nothing was written.${advice}`);
}

function suiteFile(
  files: ProjectFiles,
  dir: string,
  file: string,
  { tests }: SuiteDraft,
  blockWrites: true | 'after-load',
): ProjectDraft['suite'] {
  const about = [
    'These tests pin what the tools did when this file was written. Check that it is what they should do.',
  ];
  const write = (list: JsonObject[]): void =>
    files.yaml(file, 'suite', plural(list.length, 'test'), about, { blockWrites, ...withSharedUrl('tests', list) });
  if (tests.length || files.exists(file)) write(tests);
  return files.isNew(file) ? { path: join(dir, file), tests, write } : undefined;
}

/** A file of its own for each `--add`, so that no existing suite is edited. */
function addedSuiteName(files: ProjectFiles): string {
  for (let count = 1; ; count++) {
    const file = count === 1 ? FILES.suite : FILES.suite.replace('tools', `tools-${count}`);
    if (!files.exists(file)) return file;
  }
}

function writeContract(
  { settings }: Harness,
  files: ProjectFiles,
  starts: ReadonlyMap<MappedPage, Start>,
  { origin }: PageNames,
): void {
  const seen = [...starts]
    .filter(([{ catalog }]) => catalog.length)
    .map(([{ catalog }, { url: opened, state, steps, title }]) => {
      const url = literalUrl(withoutSecrets(storedUrl(opened, origin), settings.redactor));
      const name = (steps.length ? title : url) + (state ? ` (${state})` : '');
      return {
        page: { name, url, ...(state && { state }), ...(steps.length > 0 && { setup: steps }) },
        tools: catalog,
      };
    });
  const contract = buildContract(
    groupBy(seen, ({ page }) => page.name).map(([, [first]]) => first),
    origin,
  );
  const header = { $schema: files.schemaFor(FILES.contract, 'contract'), formatVersion: CONTRACT_VERSION };
  const about = `${plural(contract.tools.length, 'tool')} on ${plural(contract.pages.length, 'page')}`;
  files.put(FILES.contract, about, `${JSON.stringify({ ...header, ...contract }, null, 2)}\n`);
}

async function writeConfig(
  harness: Harness,
  files: ProjectFiles,
  pages: MappedPage[],
  pageNames: PageNames,
  waitMs?: number,
): Promise<Todo> {
  const { project, headers, storageStates } = harness.settings;
  if (project.source) {
    files.put(relative(project.dir, project.source.file), 'the config', '');
    return [];
  }
  const { values, advice, needsServer } = await draftConfig(harness, pages, pageNames, waitMs);
  files.yaml(FILES.config, 'config', 'the config', [], values, advice);
  return [
    needsServer && `${FILES.config}: add the command that starts the site under servers, so that CI can run.`,
    values.servers !== undefined &&
      `${FILES.config}: try its command for the server. Stop yours, and run "webmcp-proof test".`,
    /^https?:/.test(pageNames.baseUrl) &&
      pageNames.baseUrl !== pages[0]?.url &&
      `${FILES.config}: a secret was left out of baseUrl. Add it as \${env.NAME}.`,
    Object.keys(headers).length > 0 && `${FILES.config}: add your headers, with \${env.NAME} for their values.`,
    storageStates.length > 0 && `${FILES.config}: CI has no saved log-in. Replace storageState with login steps.`,
  ];
}

async function writeDrillsAndEvals(files: ProjectFiles, { starts, planners }: SuiteDraft): Promise<Todo> {
  const [{ drills, uncounted }, cases] = [await draftDrills(planners), draftEvals(starts)];
  if (drills.length) {
    const about = ['A drill breaks the network around a write, and counts what the server then holds.'];
    files.yaml(
      FILES.drills,
      'suite',
      `${plural(drills.length, 'drill')}, skipped for now`,
      about,
      withSharedUrl('tests', drills),
    );
  }
  const about = ["These prompts name their tools, which makes them too easy. Rewrite them in your users' words."];
  files.yaml(FILES.evals, 'evals', plural(cases.length, 'eval case'), about, withSharedUrl('cases', cases));
  return [
    files.isNew(FILES.drills) &&
      `${FILES.drills}: check each drill's params and count, then remove its skip. Drills add real records, which the suite's reads will see, so reset the data between runs.`,
    uncounted.length > 0 &&
      `No drill for ${listOf(uncounted)}: no tool or URL was seen that lists what ${uncounted.length > 1 ? 'they create' : 'it creates'}. Write one with countUrl or countTool.`,
    files.isNew(FILES.evals) &&
      `${FILES.evals}: rewrite the prompts in your users' words, then run "webmcp-proof eval ${FILES.evals} --model PROVIDER:ID".`,
  ];
}

async function writeWorkflow(
  { settings }: Harness,
  files: ProjectFiles,
  pages: MappedPage[],
  pageNames: PageNames,
  options: InitOptions,
): Promise<{ todo: Todo; baseline?: ProjectDraft['baseline'] }> {
  const { dir, source, config } = settings.project;
  let errors = 0;
  for (const page of pages) errors += await options.countErrors(page, pages[0]?.name ?? '');
  const hasBaseline = errors > 0 && !files.exists(FILES.workflow) && !files.exists(FILES.baseline);
  // A new config says all this itself.
  const named = source
    ? [...new Set(pages.filter(({ foundOn, state }) => foundOn === undefined && !state).map(pageNames.inProject))]
    : [];
  const { allTools, maxPages, waitMs, allowLoadWrites } = options;
  const wait = longerWait(waitMs);
  const legacyApi = source && settings.browser.legacyApi && !config.legacyApi;
  const checkFlags = flagWords({
    crawl: source && !config.check?.crawl,
    allTools,
    maxPages,
    wait: wait ? undefined : waitMs,
    allowLoadWrites,
    baseline: (hasBaseline || files.exists(FILES.baseline)) && FILES.baseline,
  });
  const workflow = draftWorkflow(settings.project, flagWords({ wait, legacyApi }), [...named, ...checkFlags]);
  files.put(FILES.workflow, 'test, contract diff and check on each push', workflow.text);
  const afterwards = hasBaseline ? ` Until then, ${FILES.baseline} lets CI pass.` : '';
  const todo = [
    errors > 0 && `Fix the ${plural(errors, 'error')} that "webmcp-proof check" finds.${afterwards}`,
    ...(files.isNew(FILES.workflow) ? workflow.todo : []),
  ];
  const baseline = {
    path: join(dir, FILES.baseline),
    urls: named,
    holds: 'the findings of check that are known today',
  };
  return { todo, ...(hasBaseline && { baseline }) };
}

/** `names` are the pages to start from; without any, those of the config. */
export async function draftProject(harness: Harness, names: string[], options: InitOptions): Promise<ProjectDraft> {
  const { dir, config } = harness.settings.project;
  const { tested, log, allowLoadWrites, waitMs } = options;
  // Throws if the config has no base URL either.
  if (!names.length && !config.check?.urls) await harness.resolveUrl(undefined);
  const from = names.length ? names : (config.check?.urls ?? ['']);
  const onPage = ({ name, catalog }: MappedPage): void =>
    log?.(`Explored ${name || '/'}: ${plural(catalog.length, 'tool')}`);
  const { pages, skipped } = await exploreSite(harness, from, {
    ...options,
    seed: 1,
    crawl: true,
    states: Object.keys(config.states ?? {}),
    maxPages: options.maxPages ?? config.check?.maxPages,
    onPage,
  });
  if (!pages.some(({ catalog }) => catalog.length)) throw noTools(pages);
  // A problem on one page leaves the others worth testing, unless the user named it or no tool could be called.
  const withProblem = pages.filter(({ problem }) => problem);
  const anyAnswered = pages.some(({ subjects }) => subjects.some(({ recipe }) => recipe));
  const fatal = withProblem.find(({ foundOn, state, subjects }) =>
    subjects.length ? !anyAnswered : foundOn === undefined && !state,
  );
  if (fatal) throw fatal.problem;

  const pageNames = await pageNamesOf(harness, pages[0] as MappedPage);
  const files = new ProjectFiles(dir);
  const file = tested ? addedSuiteName(files) : FILES.suite;
  const tools = [...new Set(pages.flatMap(({ subjects }) => subjects).map(({ tool }) => tool.name))];
  const isKept = files.exists(file);
  if (!isKept) log?.('Recording tests…');
  const draft = await draftSuite(harness, pages, {
    storedUrl: pageNames.inSuite,
    tested: isKept ? new Set(tools) : tested,
    allowLoadWrites,
    waitMs: longerWait(waitMs),
  });

  const configTodo = await writeConfig(harness, files, pages, pageNames, waitMs);
  if (!tested) writeContract(harness, files, draft.starts, pageNames);
  const suite = suiteFile(files, dir, file, draft, allowLoadWrites ? 'after-load' : true);
  const others = tested ? [] : await writeDrillsAndEvals(files, draft);
  const ci = tested ? undefined : await writeWorkflow(harness, files, pages, pageNames, options);
  const reads = proposedReads(pages);
  const left = skipped.filter(({ reason }) => reason === 'max-pages').length;
  const login = pages.filter(({ needsLogin }) => needsLogin).map(({ name }) => name);
  const todo = [
    ...(ci?.todo ?? []),
    suite && `${file}: check the expected values. They are what the tools did just now, right or wrong.`,
    isKept && `${file} exists. "webmcp-proof init --add" writes tests for the tools that have none.`,
    suite &&
      tested &&
      files.exists(FILES.contract) &&
      `${FILES.contract}: add the new tools with "webmcp-proof contract save".`,
    login.length > 0 &&
      `Behind a log-in and not tested: ${listOf(login, 5)}. Add "login" steps to the config, and run "webmcp-proof init --add".`,
    ...withProblem.slice(0, 5).map(({ name, problem }) => `${name} was not explored to the end: ${problem?.message}`),
    suite && config.test?.files && `Check that "test.files" in the config covers ${file}.`,
    left > 0 && `${plural(left, 'linked page')} went unvisited. Raise --max-pages, and pass --add.`,
    reads.length > 0 &&
      `${listOf(reads)} was blocked, so the answers that need it are not tested. If it only reads, list it under "reads" in the config and run "webmcp-proof init --add".`,
    draft.dependOnDate.length > 0 &&
      `${file}: these tests ended differently with the browser's clock set ahead, and may fail on another day: ${listOf(draft.dependOnDate, 5)}.`,
    draft.withFixedIds.length > 0 &&
      `${file}: the tests of ${listOf(draft.withFixedIds, 5)} send an id as it was recorded. If your data gets new ids, look it up in a setup step.`,
    ...configTodo,
    ...others,
  ];
  return {
    files,
    suite,
    baseline: ci?.baseline,
    tools,
    untested: draft.untested,
    todo: todo.filter((line) => typeof line === 'string'),
  };
}
