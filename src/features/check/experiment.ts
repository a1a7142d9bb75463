// What the rules' experiments share: a fresh page for a tool, and calls that repeat a probe.
import type { Page, Settle } from '../../browser/types.ts';
import type { Subject } from '../../explore/audit.ts';
import { CHECK_DEFAULTS } from '../../explore/options.ts';
import { onlyReads } from '../../explore/probing/grade.ts';
import { allEnded } from '../../explore/scheduler.ts';
import type { MappedPage, PreparedTool } from '../../explore/site-map.ts';
import type { CallRecord } from '../../model/records.ts';
import { asProofError, EXIT } from '../../util/errors.ts';
import type { Issue } from './rule.ts';

/** Why the site ended an experiment, which is then reported as not tested. An error that ends the run is thrown. */
export function failureOf(error: unknown): string {
  const problem = asProofError(error);
  if (problem.exitCode === EXIT.interrupted || problem.code === 'browser_crashed') throw problem;
  return problem.message.replace(/\n.*/s, '');
}

/** Runs `trial` for each of `subjects`, on a fresh page on which its recipe has run up to its own call. */
export async function tryEach(
  what: string,
  { lab }: MappedPage,
  subjects: Subject[],
  trial: (prepared: PreparedTool, subject: Subject) => Promise<Issue[]>,
): Promise<Issue[]> {
  const trials = subjects.map(async (subject) => {
    try {
      const issues = await lab.withTool(subject, (prepared) => trial(prepared, subject));
      return issues.map((issue) => ({ subject, ...issue }));
    } catch (error) {
      subject.gaps.push(`${what} was not tested: ${failureOf(error)}`);
      return [];
    }
  });
  return (await allEnded(trials)).flat();
}

/** Undefined if the page does not offer the tool now, or it gives no answer in time. */
export async function callAgain(
  page: Page,
  { toolName, input }: Pick<CallRecord, 'toolName' | 'input'>,
  settle: Settle = 'own',
): Promise<CallRecord | undefined> {
  const tool = page.tools().find(({ name }) => name === toolName);
  const options = { frameId: tool?.frameId, validate: false, timeoutMs: CHECK_DEFAULTS.timeoutMs, settle };
  const call = tool && (await page.call(toolName, input, options));
  return call?.status === 'timed_out' ? undefined : call;
}

/** The call that worked best, unless the tool may wait for the user or hang. */
const usualCall = ({ recipe, observations }: Subject): CallRecord | undefined =>
  observations.some(({ call, confirmed }) => confirmed || call.status === 'timed_out')
    ? undefined
    : (recipe?.step ?? observations[0])?.call;

/** State in a page's memory shows only through the tools that read. Those with the least input see the most. */
export function readersOf(subjects: Subject[]): Subject[] {
  const size = ({ recipe }: Subject): number => Object.keys(recipe?.step.input ?? {}).length;
  return subjects
    .filter(({ tool, recipe }) => onlyReads(tool) && tool.kind === 'script' && recipe && !recipe.step.bindings.length)
    .filter(({ observations }) => observations.every(({ writes }) => !writes.length))
    .sort((a, b) => size(a) - size(b));
}

/** What each tool answers now to its usual input. */
export async function callEach(page: Page, subjects: Subject[]): Promise<(CallRecord | undefined)[]> {
  const answers = [];
  for (const usual of subjects.map(usualCall)) answers.push(usual && (await callAgain(page, usual)));
  return answers;
}

/** The part of an issue that names a tool, which may have been probed on another page. */
export function aboutTool(subjects: Subject[], name: string): Pick<Issue, 'subject' | 'toolName'> {
  const subject = subjects.find(({ tool }) => tool.name === name);
  return subject ? { subject } : { toolName: name };
}

/** A discovered page that has no tool of its own is another view of what was tested already. */
export const isWorthVisiting = ({ foundOn, subjects }: MappedPage): boolean =>
  foundOn === undefined || subjects.some(({ coveredOn }) => !coveredOn);
