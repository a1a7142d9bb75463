import type { Change, Level } from '../../model/changes.ts';
import type { Harness } from '../../runtime/harness.ts';
import { checkError, type ProofError, personError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { type CompareOptions, type Comparison, compareContract } from './compare.ts';
import { findUsages, type ToolUsage } from './usages.ts';

export interface ContractReport extends Comparison {
  changes: (Change & { touches: ToolUsage[] })[];
  counts: Record<Level, number>;
}

/** Every change since the contract, with the project's suites, evals and routines that use the changed tool. */
export async function reportChanges(harness: Harness, file: string, options: CompareOptions): Promise<ContractReport> {
  const { project, redactor } = harness.settings;
  const found = await compareContract(harness, file, options);
  const usages = await findUsages(project.dir, [...new Set(found.changes.map(({ tool }) => tool))]);
  const changes = found.changes.map((change) => ({ ...change, touches: usages.get(change.tool) ?? [] }));
  const count = (level: Level): number => changes.filter((change) => change.level === level).length;
  const counts = { breaking: count('breaking'), review: count('review'), safe: count('safe') };
  return redactor.value({ ...found, changes, counts });
}

export function contractProblem({ counts }: ContractReport, file: string): ProofError | undefined {
  const tally = `${counts.breaking} breaking, ${counts.review} to review, ${counts.safe} safe.`;
  const message = `${tally} If that is intended, save ${displayPath(file)} again with "contract save".`;
  if (counts.breaking) return checkError('contract_broken', message);
  return counts.review ? personError('contract_needs_review', message) : undefined;
}
