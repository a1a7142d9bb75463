import type { SuiteTest } from '../../config/suite-test.ts';
import { writesOf } from '../../model/calls.ts';
import { parseTarget } from '../../runtime/target.ts';
import { displayPath } from '../../util/files.ts';
import type { TestResult } from './result.ts';
import type { TestContext } from './types.ts';

/** A longer input is better read in the suite than in a command line. */
const LONGEST_PARAMS = 400;

/** The page as a later command can reach it: a port that we chose will be gone by then. */
function reusableUrl(
  { dir }: SuiteTest,
  written: string | undefined,
  { harness, url }: TestContext,
): string | undefined {
  const target = parseTarget(written ?? '', dir, true);
  if (target.kind === 'url') return url;
  if (target.kind === 'path') return displayPath(target.path).replace(/^(?!\/|\w:)/, './') + target.suffix;
  const { url: given, project } = harness.settings;
  const base = given ?? project.config.baseUrl;
  if (base !== undefined && /^https?:/i.test(base) && !base.includes('${')) return url;
  // `invoke` starts the config's servers too, but knows nothing of a folder that `--url` served.
  return given === undefined ? url.replace(/^\w+:\/\/[^/]*/, '') : undefined;
}

/** The arguments of an `invoke` that makes the failed call by itself, where no step led up to that call. */
export function invokeFor(
  test: SuiteTest,
  { steps: [first] }: TestResult,
  written: string | undefined,
  context: TestContext,
): string[] | undefined {
  const [step] = test.steps.steps;
  if (!first?.call || first.phase || first.status !== 'failed' || test.storageState) return undefined;
  // `invoke` would send the writes that the test blocked.
  if (test.blockWrites || context.writes === 'block' || writesOf(first.call.effects).some(({ held }) => held))
    return undefined;
  if (!step || !('call' in step) || step.frame !== undefined || step.wait === false) return undefined;
  const url = reusableUrl(test, written, context);
  const params = JSON.stringify(context.harness.settings.redactor.value(first.call.input));
  if (url === undefined || params.length > LONGEST_PARAMS) return undefined;
  const input = params === '{}' ? [] : ['--params', params];
  return [url, first.call.toolName, ...input, ...(step.validate === false ? ['--no-validate'] : [])];
}
