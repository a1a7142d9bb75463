import type { AuditOptions } from '../explore/explore.ts';
import { loadFindings } from '../features/check/index.ts';
import { type InitResult, init } from '../features/init/index.ts';
import type { Harness } from '../runtime/harness.ts';

export { initText } from '../features/init/index.ts';

/** Writes the files of a project that tests the page, and counts the errors that `check` finds on it. */
export async function initProject(
  harness: Harness,
  written: string | undefined,
  options: Omit<AuditOptions, 'seed'>,
): Promise<InitResult> {
  const { project, allowWrites, redactor } = harness.settings;
  const { findingsOf } = await loadFindings();
  const context = { written: written ?? '/', config: project.config.check, flags: [], checkFlags: [] };
  const result = await init(harness, written, {
    ...options,
    seed: 1,
    allTools: options.allTools || allowWrites,
    countErrors: (audit, url) =>
      findingsOf(audit, { ...context, url }).filter(({ severity }) => severity === 'error').length,
  });
  return redactor.value(result);
}
