import type { Run } from '../model/run.ts';
import type { ViewedRun } from '../model/view.ts';
import { usageError } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { groupBy } from '../util/group.ts';
import { stableJson } from '../util/json.ts';
import { listOf } from '../util/text.ts';

function checkComplete(shards: Run[]): void {
  const { kind, shard } = shards[0] as Run;
  const total = shard?.total ?? 1;
  const filesOf = (runs: Run[]): string => listOf(runs.map(({ file }) => file).map(displayPath), 5);
  const indexes = new Map(groupBy(shards, (run) => run.shard?.index));
  for (const [index, same] of indexes) {
    if (same.length < 2) continue;
    const message = `Shard ${index}/${total} is given twice: ${filesOf(same)}. Name only the one that counts.`;
    throw usageError('duplicate_shard', message);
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

function merge(given: ViewedRun[]): ViewedRun {
  const shards = given.toSorted((a, b) => (a.shard?.index ?? 0) - (b.shard?.index ?? 0));
  const [first, ...others] = shards as [ViewedRun, ...ViewedRun[]];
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
    ...first.view.shards?.merge([first, ...others]),
    id: `${first.id}-merged`,
    shard: undefined,
    command: first.command.filter((word, at) => !word.startsWith('--shard') && first.command[at - 1] !== '--shard'),
    startedAt: shards.map(({ startedAt }) => startedAt).sort()[0] ?? first.startedAt,
    browser: shards.find(({ browser }) => browser)?.browser ?? null,
    // The whole has ended only if every shard has.
    end: endedAt && ends.length === shards.length ? { endedAt, stoppedBy } : null,
  };
}

/** Merges the shards of each run. A missing or duplicate shard is an error. */
export function mergeShards(runs: ViewedRun[]): ViewedRun[] {
  const distinct = [...new Map(runs.map((run) => [run.id, run])).values()];
  const keyOf = (run: ViewedRun): string =>
    run.shard && run.view.shards ? stableJson([run.kind, run.shard.total, run.view.shards.key(run)]) : run.id;
  return groupBy(distinct, keyOf).map(([, shards]) => merge(shards));
}
