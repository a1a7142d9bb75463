import { checkText, type Examination, examine } from '../features/doctor/index.ts';
import { withHarness } from '../runtime/harness.ts';
import { loadSettings } from '../runtime/settings.ts';
import { interruptedError, worstProblem } from '../util/errors.ts';
import type { CommonOptions, Outcome } from './operation.ts';

/** Checks this machine and, with a URL, whether that page would work for a visitor. */
export async function doctor(url: string | undefined, options: CommonOptions = {}): Promise<Outcome<Examination>> {
  const { signal, style } = options;
  const settings = await loadSettings(options, options.redactor);
  const found = await withHarness(settings, signal, (harness) => examine(harness, url));
  if (signal?.aborted) throw interruptedError();
  const data = settings.redactor.value({ ...found, checks: found.checks.map(({ problem, ...check }) => check) });
  return {
    data,
    problem: worstProblem(found.checks.map(({ problem }) => problem)),
    text: style && data.checks.map((check) => checkText(check, style)).join('\n'),
    explained: true,
  };
}
