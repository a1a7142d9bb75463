// Writes the tests of one Playwright worker as a run file, which `verify` and `report` read like any other.
import { stripVTControlCharacters } from 'node:util';
import type { TestInfo } from '@playwright/test';
import { type PlannedTest, statusOf, type TestResult, withPreviews } from '../features/suite/index.ts';
import type { BrowserInfo } from '../model/records.ts';
import { type Failure, failureOf } from '../model/step-result.ts';
import { RunWriter } from '../runtime/run-file.ts';
import type { Settings } from '../runtime/settings.ts';
import { EXIT, type ProofError } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import type { Fixture } from './fixture.ts';

interface Entry {
  testInfo: TestInfo;
  problem: ProofError | undefined;
  result: TestResult;
}

function failureIn({ testInfo: { status, errors }, problem }: Entry): Failure | undefined {
  if (status === 'passed') return undefined;
  const message = stripVTControlCharacters(errors[0]?.message ?? errors[0]?.value ?? `The test was ${status}.`);
  if (status === 'interrupted') return { kind: 'environment', code: 'interrupted', message };
  if (problem?.exitCode === EXIT.environment && message.includes(problem.message)) return failureOf(problem);
  if (status === 'timedOut') return { kind: 'timeout', code: 'timed_out', message };
  return { kind: 'expectation', code: 'expectation_failed', message };
}

/** Playwright's JUnit reporter names a test in this same way, so a test in both counts once. */
function plannedOf({ titlePath, file, line }: TestInfo, id: number): PlannedTest {
  const [group = '', ...titles] = titlePath;
  return { id, name: titles.join(' › '), file: displayPath(file), line, playwright: { group } };
}

export class RunRecorder {
  readonly #settings: Settings;
  readonly #entries: Entry[] = [];
  readonly #startedAt = new Date().toISOString();
  #browser: BrowserInfo | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  add({ testInfo, problem, calls, drills, watch }: Fixture): void {
    const steps = calls.map((each) => each.step());
    const scenarios = drills.flatMap((each) => each.scenarios);
    const records = [...steps.flatMap(({ call }) => call ?? []), ...scenarios.flatMap((each) => each.calls)];
    const result: TestResult = {
      id: 0,
      status: 'error',
      durationMs: 0,
      url: watch.attachment.page.url(),
      steps,
      toolsOffered: [...watch.offered].sort(),
      toolsCalled: [...new Set(records.map(({ toolName }) => toolName))],
      drill: drills[0] && { plan: drills[0].plan, scenarios },
    };
    this.#browser = watch.browser;
    this.#entries.push({ testInfo, problem, result: withPreviews(result, this.#settings.redactor) });
  }

  /** As the worker ends: until then another fixture's tear-down can still fail a test. */
  write(): void {
    // A test that was skipped, or is marked as failing and did, shows nothing of its tools.
    const entries = this.#entries.filter(
      ({ testInfo: { status, expectedStatus } }) => status !== 'skipped' && expectedStatus !== 'failed',
    );
    if (!entries.length) return;
    const { project, redactor } = this.#settings;
    const tests = entries.map(({ testInfo }, id) => plannedOf(testInfo, id));
    const plan = { tests, total: tests.length, siteFlags: [] };
    const start = { kind: 'test' as const, command: ['playwright', 'test'], startedAt: this.#startedAt, plan };
    const writer = new RunWriter(project.dir, start, redactor);
    writer.browser(this.#browser);
    for (const [id, entry] of entries.entries()) {
      const failure = failureIn(entry);
      writer.result({ ...entry.result, id, status: statusOf(failure), failure, durationMs: entry.testInfo.duration });
    }
    writer.end();
  }
}
