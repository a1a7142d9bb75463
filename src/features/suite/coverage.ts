// The share of a site's known tools that a run's tests called.
import { join } from 'node:path';
import { checkError, type ProofError } from '../../util/errors.ts';
import { pathExists } from '../../util/files.ts';
import { listOf, plural } from '../../util/text.ts';
import type { TestRun } from './result.ts';
import { percent } from './view/mutations.ts';

interface ToolCoverage {
  /** Offered on a page of the run, or listed in the project's contract. */
  known: number;
  uncalled: string[];
  /** From 0 to 1; 0 where no tool is known. */
  share: number;
}

/** The tools of the project's contract, which knows those on pages that no test opens. */
export async function contractTools(projectDir: string): Promise<string[]> {
  const { DEFAULT_CONTRACT, readContract } = await import('../../config/contract.ts');
  const file = join(projectDir, DEFAULT_CONTRACT);
  return pathExists(file) ? (await readContract(file)).tools.map(({ name }) => name) : [];
}

export function coverageOf({ plan, results }: TestRun): ToolCoverage {
  const called = new Set(results.flatMap(({ toolsCalled }) => toolsCalled));
  const offered = results.flatMap(({ toolsOffered }) => toolsOffered);
  const known = [...new Set([...offered, ...called, ...(plan.coverage?.contractTools ?? [])])];
  const uncalled = known.filter((name) => !called.has(name)).sort();
  return { known: known.length, uncalled, share: known.length && (known.length - uncalled.length) / known.length };
}

/** One shard holds only a part of the tests, so `report` judges the merged run. */
export function coverageProblem(run: TestRun): ProofError | undefined {
  const { known, uncalled, share } = coverageOf(run);
  const least = run.plan.coverage?.least;
  if (!least || share >= least || run.plan.tests.length < run.plan.total) return undefined;
  const fact = `The tests call ${known - uncalled.length} of ${plural(known, 'tool')} (${percent(share)})`;
  const fix = uncalled.length ? ` Add tests for ${listOf(uncalled)}, or run "webmcp-proof init --add".` : '';
  return checkError('coverage_too_low', `${fact}, and --min-coverage asks for ${percent(least)}.${fix}`);
}
