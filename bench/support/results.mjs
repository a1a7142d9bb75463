// Collects the figures of every run, and prints them as the tables of docs/performance.md.

export const TABLES = {
  peers: 'Against peers',
  features: 'What each feature costs',
  scale: 'At ten times the size',
};

/** `0.4–0.6 s`, or one figure if all of them print alike. */
function range(values, digits, unit) {
  const ends = [Math.min(...values), Math.max(...values)].map((value) => value.toFixed(digits));
  return `${[...new Set(ends)].join('–')}${unit}`;
}

function times(ms) {
  if (Math.max(...ms) < 1000) return range(ms, 0, ' ms');
  const seconds = ms.map((each) => each / 1000);
  return range(seconds, Math.max(...seconds) < 10 ? 2 : 1, ' s');
}

const missesOf = (values, limit) => values.filter((value) => value > limit).length;
const ratiosOf = (runs) => runs.map(({ oursMs, peerMs }) => oursMs / peerMs);
const peaksOf = (runs) => runs.flatMap(({ peakMb }) => peakMb ?? []);
const missed = (count, runs) => (count ? ` **missed in ${count} of ${runs.length}**` : '');

/** One row of a table, from that row's result in each run. */
export function rowText(runs) {
  const [{ name, peerName, atMost, maxMb, reason }] = runs;
  if (reason) return `| ${name} | not measured | ${reason} | | |`;
  const ratios = ratiosOf(runs);
  const cells = [
    name,
    times(runs.map(({ oursMs }) => oursMs)),
    `${peerName}: ${times(runs.map(({ peerMs }) => peerMs))}`,
    range(ratios, 2, '×'),
    atMost === undefined ? 'none' : `${atMost}×${missed(missesOf(ratios, atMost), runs)}`,
  ];
  if (maxMb) cells.push(`${range(peaksOf(runs), 0, ' MB')}${missed(missesOf(peaksOf(runs), maxMb), runs)}`);
  return `| ${cells.join(' | ')} |`;
}

export function missesALimit(result) {
  return missesOf(ratiosOf([result]), result.atMost) + missesOf(peaksOf([result]), result.maxMb) > 0;
}

export function tablesText(results) {
  return Object.entries(TABLES)
    .flatMap(([table, title]) => {
      const own = results.filter((result) => result.table === table);
      if (!own.length) return [];
      const names = [...new Set(own.map(({ name }) => name))];
      const head = ['Work', 'Ours', 'Compared with', 'Ratio', 'At most', ...(table === 'scale' ? ['Peak memory'] : [])];
      const rows = names.map((name) => rowText(own.filter((result) => result.name === name)));
      return [`## ${title}\n`, `| ${head.join(' | ')} |`, `|${'---|'.repeat(head.length)}`, ...rows, ''];
    })
    .join('\n');
}
