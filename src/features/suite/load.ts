// From files to the tests of this run, with everything checked that can be without a browser.

import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { errorAt } from '../../config/document.ts';
import { readDocument } from '../../config/read-document.ts';
import { joinSteps } from '../../config/steps.ts';
import { readStorageState } from '../../config/storage-state.ts';
import type { Placed, SuiteTest } from '../../config/suite-test.ts';
import { resolveReferences, resolveText, type Scope } from '../../model/references.ts';
import { inShard, type Shard } from '../../model/run.ts';
import { loginSteps } from '../../runtime/login.ts';
import type { Settings } from '../../runtime/settings.ts';
import { chosenState } from '../../runtime/states.ts';
import { checkReferences, checkSteps } from '../../runtime/steps/plan.ts';
import { parseTarget } from '../../runtime/target.ts';
import { ProofError, usageError } from '../../util/errors.ts';
import { isObject, type Json } from '../../util/json.ts';
import { compilePattern, testRegex } from '../../util/regex.ts';
import { listOf, plural, show } from '../../util/text.ts';
import { readSuite, suiteSchema } from './format.ts';
import type { NumberedTest, RunOptions, SuiteExtensions } from './types.ts';

interface Selection {
  /** Those of this shard. */
  tests: NumberedTest[];
  /** How many all shards have. */
  total: number;
  filtered: boolean;
}

/** Runs `work`, and points any error of ours at the value's line. */
function at<T>({ locate }: Pick<Placed<unknown>, 'locate'>, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof ProofError ? errorAt(locate([]), error.message, error.code) : error;
  }
}

/** A fresh `key`, and the test's vars. */
export function scopeOf(test: SuiteTest): Scope {
  const scope: Record<string, Json> = { key: randomUUID() };
  for (const each of test.vars ?? []) scope[each.name] = at(each, () => resolveReferences(each.value, scope));
  return scope;
}

/** The test's own log-in state: a file, null for none, or undefined for the configured one. */
export function stateOf({ storageState, dir }: SuiteTest, scope: Scope): string | null | undefined {
  return storageState?.value && resolve(dir, resolveText(storageState.value, scope));
}

function withState(test: SuiteTest, { project }: Settings): SuiteTest {
  if (!test.state) return test;
  const { location } = test.state;
  const { url, setup } = chosenState(project, test.state);
  return {
    ...test,
    url: url === undefined ? test.url : { value: url, locate: () => location },
    setup: joinSteps([setup, test.setup ?? []].flat(), location),
  };
}

function checkNames(test: SuiteTest, needsVariables: boolean, extensions: SuiteExtensions): void {
  const options = { needsVariables };
  const names = ['key'];
  for (const { name, value, locate } of test.vars ?? []) {
    checkReferences(value, names, locate, options);
    names.push(name);
  }
  for (const each of [test.url, test.storageState]) if (each) checkReferences(each.value, names, each.locate, options);
  checkSteps(
    [test.setup, test.steps, test.teardown].filter((list) => list !== undefined),
    names,
    options,
  );
  if (test.drill) extensions.checkDrill(test, names, options);
}

function checkPlaces(test: SuiteTest, { url: base, project: { config }, redactor }: Settings, read: Set<string>): void {
  const { url, storageState, dir, location } = test;
  const hasBase = Boolean(base ?? config.baseUrl ?? config.servers?.length);
  const scope = scopeOf(test);
  redactor.learn(scope);
  if (url) at(url, () => parseTarget(resolveText(url.value, scope), dir, hasBase));
  else if (!hasBase) {
    const message = 'This test has no page to open. Pass --url, add "url:", or set baseUrl or servers in the config.';
    throw errorAt(location, message, 'missing_url');
  }
  const state = stateOf(test, scope);
  if (!state || !storageState || read.has(state)) return;
  at(storageState, () => readStorageState(state));
  read.add(state);
}

/** Serial tests stay together, since shards run at the same time. */
function ofShard(tests: NumberedTest[], shard: Shard | undefined): NumberedTest[] {
  const serial = tests.filter((test) => test.serial);
  const parts = [...tests.filter((test) => !test.serial).map((test) => [test]), ...(serial.length ? [serial] : [])];
  const own = inShard(parts, shard).flat();
  if (own.length || !shard) return own.sort((a, b) => a.id - b.id);
  throw usageError(
    'no_tests',
    `Shard ${shard.index}/${shard.total} has no test. Use at most ${plural(parts.length, 'shard')}.`,
  );
}

export async function readTests(
  files: readonly string[],
  settings: Settings,
  extensions: SuiteExtensions,
): Promise<SuiteTest[]> {
  const all: SuiteTest[] = [];
  const schema = suiteSchema(extensions.drillSchema);
  for (const file of files) {
    const document = await readDocument(file);
    // Errors and failures quote the file's lines.
    settings.redactor.learn(document.value);
    const replayed =
      isObject(document.value) && 'tests' in document.value ? undefined : await extensions.replay(document, file);
    for (const test of replayed ?? readSuite(document, file, schema)) all.push(withState(test, settings));
  }
  return all;
}

export async function loadTests(
  files: readonly string[],
  settings: Settings,
  extensions: SuiteExtensions,
  choice: RunOptions = {},
): Promise<Selection> {
  const all = await readTests(files, settings, extensions);
  const wanted = choice.grep === undefined ? undefined : compilePattern(choice.grep);
  const chosen = all.filter(({ name }) => !wanted || testRegex(wanted, name));
  if (!chosen.length) {
    const names = all.map(({ name }) => show(name, 80));
    const why = wanted ? `No test's name matches --grep ${show(choice.grep)}` : 'These files hold no test';
    throw usageError('no_tests', `${why}.${names.length ? ` The tests are: ${listOf(names, 10)}.` : ''}`);
  }
  const tests = ofShard(
    chosen.map((test, id) => ({ ...test, id })),
    choice.shard,
  );

  for (const test of all) checkNames(test, false, extensions);
  const read = new Set<string>();
  for (const test of tests.filter(({ skip }) => !skip)) {
    checkNames(test, true, extensions);
    checkPlaces(test, settings, read);
  }
  if (tests.some(({ skip, storageState }) => !skip && !storageState)) settings.storageStates.forEach(readStorageState);
  loginSteps(settings, 'loginCheck');
  if (settings.logsIn && tests.some(({ skip, storageState }) => !skip && !storageState)) loginSteps(settings, 'login');
  return { tests, total: chosen.length, filtered: chosen.length < all.length };
}
