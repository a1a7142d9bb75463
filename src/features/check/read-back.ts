// State that a page keeps in memory shows only through its own tools, so experiments call those that read.
import type { Page } from '../../browser/types.ts';
import type { Audit, Subject } from '../../explore/audit.ts';
import { onlyReads } from '../../explore/probing/grade.ts';
import type { CallRecord } from '../../model/records.ts';
import { ProofError } from '../../util/errors.ts';

/** The tools that answered without set-up and sent no write. Those with the least input see the most. */
export function readersOf({ subjects }: Audit): Subject[] {
  const size = ({ recipe }: Subject): number => Object.keys(recipe?.step.input ?? {}).length;
  return subjects
    .filter(({ tool, recipe }) => onlyReads(tool) && tool.kind === 'script' && recipe && !recipe.step.bindings.length)
    .filter(({ observations }) => observations.every(({ writes }) => !writes.length))
    .sort((a, b) => size(a) - size(b));
}

/** Calls a tool with the input that worked best. Undefined if this page does not offer it now. */
export async function callAgain(page: Page, { tool, recipe, observations }: Subject): Promise<CallRecord | undefined> {
  const hangs = observations.some(({ call, confirmed }) => confirmed || call.status === 'timed_out');
  if (hangs || !page.tools().some(({ name }) => name === tool.name)) return undefined;
  const input = recipe?.step.input ?? observations[0]?.probe.input ?? {};
  return page.call(tool.name, input, { settle: 'own', validate: false });
}

/** A tool that does not appear again ends the experiment without a finding; its own probes report that. */
export function unlessToolIsGone(error: unknown): undefined {
  if (error instanceof ProofError && /^webmcp_(tool_not_found|ambiguous_tool)$/.test(error.code)) return undefined;
  throw error;
}
