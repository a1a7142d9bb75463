import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Item, Section, Tally } from '../../model/section.ts';
import type { ReportData } from '../../report/page-data.ts';
import { plural } from '../../util/text.ts';
import { EvidenceDetails, Lights } from './evidence.tsx';
import { Items, indexItem } from './items.tsx';
import { Facts, Mark, Search, STATUS_WORDS, ThemeButton, Unfolded } from './parts.tsx';
import { hasTrials, RunSection } from './run-section.tsx';
import { holdsAll, index, showMatches, termsOf } from './search.tsx';

/** The worst first. */
const TALLIES: Tally[] = ['failed', 'error', 'warning', 'info', 'passed', 'skipped'];
/** What is listed before the runs. */
const FIRST: Record<string, Tally[]> = { Failures: ['failed', 'error'], Warnings: ['warning'] };
const OPENED = 3;

const tallyOf = ({ status, tally = status }: Item): Tally => tally;
const isFirst = (item: Item): boolean => Object.values(FIRST).flat().includes(tallyOf(item));
const countOf = (items: Item[], tally: Tally): number => items.filter((item) => tallyOf(item) === tally).length;

function wordFor(tally: Tally, count: number): string {
  if (tally === 'warning') return count === 1 ? 'warning' : 'warnings';
  return tally === 'info' ? tally : STATUS_WORDS[tally];
}

/** Everything that a search can find. */
function indexAll({ evidence, sections }: ReportData): object[] {
  if (evidence) {
    index(evidence, () => (
      <>
        <Lights evidence={evidence} lights={evidence.lights} />
        <EvidenceDetails evidence={evidence} />
      </>
    ));
  }
  const items = sections.flatMap((section) => section.items);
  for (const section of sections) index(section, () => <RunSection section={section} items={[]} words={[]} whole />);
  for (const item of items) indexItem(item);
  return [...(evidence ? [evidence] : []), ...sections, ...items];
}

function Bar({ query, onQuery }: { query: string; onQuery(query: string): void }): VNode {
  return (
    <header class="bar">
      <span class="brand">webmcp-proof</span>
      <Search label="Search" placeholder="Search names, tools, outputs" shortcut="/" value={query} onChange={onQuery} />
      <ThemeButton />
    </header>
  );
}

function Filters({ items, only, onOnly }: { items: Item[]; only?: Tally; onOnly(only?: Tally): void }): VNode {
  const present = TALLIES.filter((status) => countOf(items, status));
  return (
    <div class="filters">
      {present.map((status) => (
        <button
          key={status}
          type="button"
          class={`filter ${status}`}
          aria-pressed={only === status}
          onClick={() => onOnly(only === status ? undefined : status)}
        >
          <b>{countOf(items, status).toLocaleString('en-US')}</b> {wordFor(status, countOf(items, status))}
        </button>
      ))}
      <div class="shares" aria-hidden="true">
        {present.map((status) => (
          <span key={status} class={status} style={{ flexGrow: countOf(items, status) }} />
        ))}
      </div>
    </div>
  );
}

export function App({ data }: { data: ReportData }): VNode {
  const [{ query, words, matches }, setSearch] = useState({
    query: '',
    words: [] as string[],
    matches: [] as object[],
  });
  const [only, setOnly] = useState<Tally>();
  const content = useRef<HTMLDivElement>(null);
  const search = (text: string): void => {
    const records = text.trim() ? indexAll(data) : [];
    const terms = termsOf(text, records);
    setSearch({ query: text, words: terms, matches: records.filter((record) => holdsAll(record, terms)) });
  };
  useEffect(() => showMatches(content.current as Element, words), [words, only]);

  const { evidence, sections } = data;
  const narrowed = words.length > 0 || only !== undefined;
  const fits = (item: Item): boolean => (!only || tallyOf(item) === only) && holdsAll(item, words);
  const isWhole = (record: object): boolean => !only && holdsAll(record, words);
  // A failed test is more informative than the gate that it failed.
  const results = sections.flatMap(({ summarizes, items }) => (summarizes ? [] : items));
  const found = [...results, ...sections.flatMap(({ summarizes, items }) => (summarizes ? items : []))].filter(fits);
  const count = only ? found.length : matches.length;
  // The gates and an eval's grid are read as a whole, so their failures are listed there too.
  const listed = (section: Section): Item[] =>
    section.items.filter(
      (item) => fits(item) && (!isFirst(item) || (!narrowed && (section.summarizes || hasTrials(section)))),
    );

  return (
    <>
      <Bar query={query} onQuery={search} />
      <main>
        <div class="verdict">
          <Mark status={data.status} label={data.headline} />
          <div>
            <h1>{data.headline}</h1>
            <Facts facts={data.facts} />
          </div>
        </div>
        {data.warnings.map((warning) => (
          <p key={warning} class="note failed">
            {warning}
          </p>
        ))}
        {evidence && !narrowed && <Lights evidence={evidence} lights={evidence.lights} />}
        {(!evidence || results.some((item) => tallyOf(item) !== 'passed')) && (
          <Filters items={results} only={only} onOnly={setOnly} />
        )}
        <p class="found" role="status">
          {narrowed && (count ? plural(count, 'match', 'matches') : 'Nothing matches.')}
        </p>
        <div ref={content}>
          <Unfolded.Provider key={words.join()} value={words.length > 0}>
            {evidence && narrowed && isWhole(evidence) && <Lights evidence={evidence} lights={evidence.lights} />}
            {Object.entries(FIRST).map(([title, tallies]) => {
              const items = tallies.flatMap((tally) => found.filter((item) => tallyOf(item) === tally));
              return (
                items.length > 0 && (
                  <section key={title} aria-label={title} class={title.toLowerCase()}>
                    <div class="section-head">
                      <h2>{title}</h2>
                    </div>
                    <Items items={items} words={words} opened={OPENED} />
                  </section>
                )
              );
            })}
            {evidence && isWhole(evidence) && <EvidenceDetails evidence={evidence} />}
            {sections.map((section, at) => {
              const [items, whole] = [listed(section), isWhole(section)];
              const above = section.items.filter((item) => isFirst(item) && !items.includes(item)).length;
              const opened = words.length ? OPENED : 0;
              return (
                (whole || items.length > 0) && (
                  <RunSection key={at} {...{ section, items, words, above, opened, whole }} />
                )
              );
            })}
          </Unfolded.Provider>
        </div>
      </main>
      <footer>
        <span>webmcp-proof {data.version}</span>
        <span>
          <kbd>/</kbd> search <kbd>j</kbd> <kbd>k</kbd> rows <kbd>Enter</kbd> open <kbd>←</kbd> <kbd>→</kbd> trials
        </span>
      </footer>
    </>
  );
}
