import type { VNode } from 'preact';
import type { Item, Section } from '../../model/section.ts';
import { Items } from './items.tsx';
import { Block, Command, Facts } from './parts.tsx';
import { Agents, SiteMap } from './site-map.tsx';

export const hasTrials = ({ items }: Section): boolean => items.some(({ body }) => body?.kind === 'eval');

interface Props {
  section: Section;
  items: Item[];
  words: string[];
  /** How many of its items are listed among the failures and warnings instead. */
  above?: number;
  opened?: number;
  /** False leaves out what a search or a filter did not ask for. */
  whole: boolean;
}

export function RunSection({ section, items, words, above, opened, whole }: Props): VNode {
  const { title, size, facts, notes, insights, siteMap, agents, command } = section;
  return (
    <section aria-label={title}>
      <div class="section-head">
        <h2>{title}</h2>
        <Facts facts={[above ? `${size}, ${above} of them above` : size, ...facts]} />
      </div>
      {command && <Command line={command} />}
      {notes.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
      {whole && siteMap && <SiteMap map={siteMap} />}
      {whole && agents?.length ? <Agents agents={agents} /> : null}
      {items.length > 0 && <Items items={items} words={words} opened={opened} />}
      {hasTrials(section) && (
        <p class="legend muted">
          A square is one trial. On the scale, the dot is the pass rate, the band its 95% interval, and the tick what it
          must reach.
        </p>
      )}
      {whole && insights?.length ? (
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
    </section>
  );
}
