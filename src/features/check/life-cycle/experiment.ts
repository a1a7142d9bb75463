import type { Subject } from '../../../explore/audit.ts';
import type { MappedPage, PreparedTool } from '../../../explore/site-map.ts';
import { inParallel } from '../../../util/async.ts';
import { asProofError, EXIT } from '../../../util/errors.ts';
import type { Issue, Rule } from '../rule.ts';

const PAGES_AT_ONCE = 4;

/** If the site ends an experiment, its tools are reported as not tested for it, and the check goes on. */
export async function orNotTested(what: string, subjects: Subject[], run: () => Promise<Issue[]>): Promise<Issue[]> {
  try {
    return await run();
  } catch (error) {
    const problem = asProofError(error);
    if (problem.exitCode === EXIT.interrupted || problem.code === 'browser_crashed') throw problem;
    for (const { gaps } of subjects) gaps.push(`${what} was not tested: ${problem.message.split('\n')[0]}`);
    return [];
  }
}

/** Runs on a fresh page for each tool for which `plan` returns something to do. */
export function eachToolExperiment(
  what: string,
  plan: (subject: Subject) => ((prepared: PreparedTool) => Promise<Issue[]>) | undefined,
): NonNullable<Rule['experiment']> {
  return async ({ subjects }, lab) => {
    const issues: Issue[] = [];
    await inParallel(subjects, PAGES_AT_ONCE, async (subject) => {
      const run = plan(subject);
      const found = run ? await orNotTested(what, [subject], () => lab.withTool(subject, run)) : [];
      issues.push(...found.map((issue) => ({ ...issue, subject })));
    });
    return issues;
  };
}

/** The part of an issue that names a tool, which may have been probed on another page. */
export function aboutTool(subjects: Subject[], name: string): Pick<Issue, 'subject' | 'toolName'> {
  const subject = subjects.find(({ tool }) => tool.name === name);
  return subject ? { subject } : { toolName: name };
}

/** A discovered page that has no tool of its own is another view of what was tested already. */
export const isWorthVisiting = ({ foundOn, subjects }: MappedPage): boolean =>
  foundOn === undefined || subjects.some(({ coveredOn }) => !coveredOn);
