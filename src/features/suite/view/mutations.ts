import { groupBy } from '../../../util/group.ts';
import type { Style } from '../../../util/style.ts';
import { oneLine, plural } from '../../../util/text.ts';
import type { Mutation, Mutations, ReportedTest } from '../result.ts';

const MOST_LISTED = 12;

interface RunMutations extends Omit<Mutations, 'unnoticed'> {
  unnoticed: (Mutation & { test: string; file: string })[];
  /** Of the changes that could be judged, how many were noticed; null if none could. */
  share: number | null;
}

/** Rounded down, so that it reads 100% only when nothing was missed. */
export const percent = (share: number): string => `${Math.floor(share * 1000 + 1e-9) / 10}%`;

export function mutationsOf(tests: readonly ReportedTest[]): RunMutations {
  const sum = (key: 'noticed' | 'passedOn' | 'notTried'): number =>
    tests.reduce((total, { mutations }) => total + (mutations?.[key] ?? 0), 0);
  const unnoticed = tests.flatMap(({ name, file, mutations }) =>
    (mutations?.unnoticed ?? []).map((mutation) => ({ test: name, file, ...mutation })),
  );
  const noticed = sum('noticed');
  const judged = noticed + unnoticed.length;
  return {
    noticed,
    unnoticed,
    passedOn: sum('passedOn'),
    notTried: sum('notTried'),
    share: judged ? noticed / judged : null,
  };
}

function unnoticedIn({ name, file, mutations }: ReportedTest, style: Style): string[] {
  const all = mutations?.unnoticed ?? [];
  const steps = groupBy(all, ({ tool, line }) => `  ${oneLine(tool)}  ${style.cyan(oneLine(`${file}:${line}`))}`);
  const lines = steps.flatMap(([step, changes]) => {
    const rest = changes.length - MOST_LISTED;
    return [
      step,
      ...changes.slice(0, MOST_LISTED).map(({ change }) => `    ${oneLine(change)}`),
      ...(rest > 0 ? [style.dim(`    and ${rest} more; --json lists all`)] : []),
    ];
  });
  return all.length ? [[`${style.yellow('?')} ${oneLine(name)} would still pass with:`, ...lines].join('\n')] : [];
}

/** The paragraphs that `--mutate` adds to the terminal report. */
export function mutationParagraphs(tests: readonly ReportedTest[], style: Style): string[] {
  const { noticed, unnoticed, passedOn, notTried, share } = mutationsOf(tests);
  const lines = [
    share === null
      ? 'No change could be tried: only the calls of tests that pass are changed.'
      : `The tests notice ${noticed} of ${plural(noticed + unnoticed.length, 'change')} (${percent(share)}).`,
    ...(passedOn ? [`Not judged: ${plural(passedOn, 'change')} to values that later steps hand to the site.`] : []),
    ...(notTried ? [`Not tried: ${plural(notTried, 'change')} past the limit for one call.`] : []),
  ];
  return [...tests.flatMap((test) => unnoticedIn(test, style)), lines.join('\n')];
}
