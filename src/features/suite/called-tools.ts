import type { Step } from '../../config/steps.ts';
import { matchesRoute } from '../../model/routes.ts';
import type { Settings } from '../../runtime/settings.ts';
import { asProofError } from '../../util/errors.ts';
import { groupBy } from '../../util/group.ts';
import { isObject } from '../../util/json.ts';
import { findSuites } from './find.ts';
import { readTests } from './load.ts';
import type { SuiteExtensions } from './types.ts';

/** Whether a step expects a request that the config lists as a read, which was blocked when the step was recorded. */
function expectsRead({ expect }: Step, reads: string[]): boolean {
  return Object.keys(isObject(expect) && isObject(expect.requests) ? expect.requests : {}).some((route) => {
    const [, method = '', path = '', operation] = /^(\w+) (\/[^#]*)(?:#(.*))?$/.exec(route) ?? [];
    return reads.some((read) =>
      matchesRoute(read.replace(/\w+:\/\/[^/]*/, ''), method, `http://site${path}`, operation),
    );
  });
}

/** The tools that a test of the project's suites calls in its own steps. Setup steps and drills do not test an answer. */
export async function toolsInSuites(settings: Settings, extensions: SuiteExtensions): Promise<Set<string>> {
  const files = await findSuites([], settings.project).catch((error) => {
    if (asProofError(error).code !== 'no_tests') throw error;
    return [];
  });
  const steps = (await readTests(files, settings, extensions)).flatMap((test) => test.steps.steps);
  const reads = settings.project.config.reads ?? [];
  const lacksAnswer = (calls: Step[]): boolean =>
    calls.some((step) => expectsRead(step, reads)) &&
    !calls.some(({ expect }) => isObject(expect) && ('value' in expect || 'output' in expect));
  return new Set(
    groupBy(steps, ({ call }) => call).flatMap(([name, calls]) => (name && !lacksAnswer(calls) ? String(name) : [])),
  );
}
