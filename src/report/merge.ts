import type { Run, RunOf } from '../model/run.ts';
import { usageError } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { stableJson } from '../util/json.ts';
import { listOf } from '../util/text.ts';

/** What all shards of one run have in common. */
function wholeOf(run: Run): string {
  const { kind, shard } = run;
  if (kind === 'test') return stableJson([kind, shard?.total, run.plan.total, run.plan.mutate]);
  if (kind !== 'eval') return run.id;
  const { file, mode, runs, gate, models } = run.plan;
  return stableJson([kind, shard?.total, file, mode, runs, gate, models.map(({ name }) => name)]);
}

function checkComplete(shards: Run[]): void {
  const { kind, shard } = shards[0] as Run;
  const total = shard?.total ?? 1;
  const filesOf = (runs: Run[]): string =>
    listOf(
      runs.map(({ file }) => displayPath(file)),
      5,
    );
  const indexes = new Set(shards.map((run) => run.shard?.index));
  for (const index of indexes) {
    const same = shards.filter((run) => run.shard?.index === index);
    if (same.length < 2) continue;
    throw usageError(
      'duplicate_shard',
      `Shard ${index}/${total} is given twice: ${filesOf(same)}. Name only the one that counts.`,
    );
  }
  if (indexes.size === total) return;
  const missing: string[] = [];
  for (let index = 1; index <= total && missing.length < 20; index++)
    if (!indexes.has(index)) missing.push(`${index}/${total}`);
  throw usageError(
    'missing_shard',
    `The ${kind} run in ${filesOf(shards)} lacks shard ${missing.join(', ')}. ` +
      'Name the run file of every shard; they must have been run on the same files with the same settings.',
  );
}

function mergeTests(shards: RunOf<'test'>[]): Pick<RunOf<'test'>, 'plan' | 'results'> {
  const tests = shards.flatMap(({ plan }) => plan.tests).sort((a, b) => a.id - b.id);
  return { plan: { ...(shards[0] as RunOf<'test'>).plan, tests }, results: shards.flatMap(({ results }) => results) };
}

function mergeEvals(shards: RunOf<'eval'>[]): Pick<RunOf<'eval'>, 'plan' | 'results'> {
  const { plan } = shards[0] as RunOf<'eval'>;
  const merged: Pick<RunOf<'eval'>, 'plan' | 'results'> = { plan: { ...plan, cases: [] }, results: [] };
  for (const shard of shards) {
    const before = merged.plan.cases.length;
    merged.plan.cases = merged.plan.cases.concat(shard.plan.cases);
    for (const trial of shard.results) {
      merged.results.push(trial.caseIndex === undefined ? trial : { ...trial, caseIndex: trial.caseIndex + before });
    }
  }
  if (plan.baseline) {
    merged.plan.baseline = { ...plan.baseline, cases: shards.flatMap((shard) => shard.plan.baseline?.cases ?? []) };
  }
  return merged;
}

function merge(given: Run[]): Run {
  const shards = given.toSorted((a, b) => (a.shard?.index ?? 0) - (b.shard?.index ?? 0));
  const first = shards[0] as Run;
  if (!first.shard) return first;
  checkComplete(shards);
  const ends = shards.flatMap(({ end }) => end ?? []);
  const endedAt = ends
    .map((end) => end.endedAt)
    .sort()
    .at(-1);
  const stoppedBy = ends.find((end) => end.stoppedBy)?.stoppedBy;
  return {
    ...first,
    ...(first.kind === 'test' && mergeTests(shards as RunOf<'test'>[])),
    ...(first.kind === 'eval' && mergeEvals(shards as RunOf<'eval'>[])),
    id: `${first.id}-merged`,
    shard: undefined,
    command: first.command.filter((word, at) => !word.startsWith('--shard') && first.command[at - 1] !== '--shard'),
    startedAt: shards.map(({ startedAt }) => startedAt).sort()[0],
    browser: shards.find(({ browser }) => browser)?.browser ?? null,
    // The whole has ended only if every shard has.
    end: endedAt && ends.length === shards.length ? { endedAt, stoppedBy } : null,
  } as Run;
}

/** The runs, with the shards of each made one. A shard that is missing or doubled is an error. */
export function mergeShards(runs: Run[]): Run[] {
  const wholes = new Map<string, Run[]>();
  for (const run of new Map(runs.map((each) => [each.id, each])).values()) {
    const key = run.shard ? wholeOf(run) : run.id;
    wholes.set(key, [...(wholes.get(key) ?? []), run]);
  }
  return [...wholes.values()].map(merge);
}
