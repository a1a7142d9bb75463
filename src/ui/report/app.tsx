import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Item, Section, Status } from '../../model/section.ts';
import type { ReportData } from '../../report/page-data.ts';
import { plural } from '../../util/text.ts';
import { EvidenceDetails, Lights } from './evidence.tsx';
import { Items } from './items.tsx';
import { Block, Command, Facts, Mark, Search, STATUS_WORDS, ThemeButton } from './parts.tsx';
import { holdsAll, wordsOf } from './search.ts';

const STATUSES = Object.keys(STATUS_WORDS) as Status[];
const isBad = ({ status }: Item): boolean => status === 'failed' || status === 'error';
const worstFirst = (items: Item[]): Item[] =>
  items.toSorted((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status));
const countOf = (items: Item[], status: Status): number => items.filter((item) => item.status === status).length;

function Bar({ query, onQuery }: { query: string; onQuery(query: string): void }): VNode {
  return (
    <header class="bar">
      <span class="brand">webmcp-proof</span>
      <Search label="Search" placeholder="Search names, tools, outputs" shortcut="/" value={query} onChange={onQuery} />
      <ThemeButton />
    </header>
  );
}

function Filters({ items, only, onOnly }: { items: Item[]; only?: Status; onOnly(only?: Status): void }): VNode {
  const present = STATUSES.filter((status) => countOf(items, status));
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
          <b>{countOf(items, status).toLocaleString('en-US')}</b> {STATUS_WORDS[status]}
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

function RunSection({ section, items, words }: { section: Section; items: Item[]; words: string[] }): VNode {
  const { kind, title, size, facts, notes, insights, command } = section;
  const above = section.items.filter((item) => isBad(item) && !items.includes(item)).length;
  return (
    <section aria-label={title}>
      <div class="section-head">
        <h2>{title}</h2>
        <Facts facts={[above ? `${size}, ${above} of them above` : size, ...facts]} />
      </div>
      {notes.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
      {items.length > 0 && <Items items={items} words={words} />}
      {kind === 'eval' && (
        <p class="legend muted">
          A square is one trial. On the scale, the dot is the pass rate, the band its 95% interval, and the tick what it
          must reach.
        </p>
      )}
      {insights?.length ? (
        <div class="card insights">
          {insights.map(([heading, lines]) => (
            <Block key={heading} title={heading}>
              {lines.map((line) => (
                <p key={line}>{line}</p>
              ))}
            </Block>
          ))}
        </div>
      ) : null}
      {command && <Command line={command} />}
    </section>
  );
}

export function App({ data }: { data: ReportData }): VNode {
  const [query, setQuery] = useState('');
  const [only, setOnly] = useState<Status>();

  const { evidence, sections } = data;
  const words = wordsOf(query);
  const narrowed = words.length > 0 || only !== undefined;
  const fits = (item: Item): boolean => (!only || item.status === only) && holdsAll(item, words);
  // A failed test is more informative than the gate that it failed.
  const results = sections.flatMap(({ kind, items }) => (kind === 'gates' ? [] : items));
  const all = [...results, ...sections.flatMap(({ kind, items }) => (kind === 'gates' ? items : []))];
  const found = all.filter(fits);
  const failures = worstFirst(found.filter(isBad));
  // The gates and an eval's grid are read as a whole, so their failures stand there too.
  const listed = ({ kind, items }: Section): Item[] =>
    items.filter((item) => fits(item) && (!isBad(item) || (!narrowed && (kind === 'gates' || kind === 'eval'))));

  return (
    <>
      <Bar query={query} onQuery={setQuery} />
      <main>
        <div class="verdict">
          <Mark status={data.status} />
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
        {(!evidence || results.some(({ status }) => status !== 'passed')) && (
          <Filters items={results} only={only} onOnly={setOnly} />
        )}
        <p class="found" role="status">
          {narrowed && (found.length ? plural(found.length, 'match', 'matches') : 'Nothing matches.')}
        </p>
        {failures.length > 0 && (
          <section aria-label="Failures" class="failures">
            <div class="section-head">
              <h2>Failures</h2>
            </div>
            <Items items={failures} words={words} opened={3} />
          </section>
        )}
        {evidence && !narrowed && <EvidenceDetails evidence={evidence} />}
        {sections.map((section, at) => {
          const items = listed(section);
          return (
            (!narrowed || items.length > 0) && <RunSection key={at} section={section} items={items} words={words} />
          );
        })}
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
