// Search reads what the page would draw, so whatever is on the screen can be found.
import { render, type VNode } from 'preact';
import { Guarded, Unfolded } from './parts.tsx';

const MAX_HIGHLIGHTS = 500;
const texts = new WeakMap<object, string>();

const normalize = (text: string): string => text.toLowerCase().replace(/\s+/g, ' ');

/** Remembers the text of a record, with every fold open. It renders, so call it from an event and not from a render. */
export function index(record: object, draw: () => VNode, parts: object[] = []): void {
  if (texts.has(record)) return;
  const holder = document.createElement('div');
  render(
    <Unfolded.Provider value={true}>
      <Guarded>{draw()}</Guarded>
    </Unfolded.Provider>,
    holder,
  );
  texts.set(record, [normalize(holder.textContent), ...parts.map((part) => texts.get(part))].join(' '));
}

export const holdsAll = (record: object, terms: string[]): boolean =>
  terms.every((term) => texts.get(record)?.includes(term));

/** The query as one phrase where that occurs, and else its words. */
export function termsOf(query: string, records: object[]): string[] {
  const phrase = normalize(query).trim();
  if (!phrase) return [];
  return records.some((record) => holdsAll(record, [phrase])) ? [phrase] : phrase.split(' ');
}

/** Where the terms occur in the text under `root`. A match may span elements. */
function rangesOf(root: Element, terms: string[]): Range[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes: { node: Node; start: number }[] = [];
  let text = '';
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    nodes.push({ node, start: text.length });
    text += node.nodeValue;
  }
  const source = terms.map((term) => term.replace(/[^\w ]/g, '\\$&').replaceAll(' ', '\\s+')).join('|');
  return [...text.matchAll(new RegExp(source, 'gi'))].slice(0, MAX_HIGHLIGHTS).map(({ index: from, 0: found }) => {
    const to = from + found.length;
    const first = nodes.findLast(({ start }) => start <= from) as (typeof nodes)[number];
    const last = nodes.findLast(({ start }) => start < to) ?? first;
    const range = new Range();
    range.setStart(first.node, from - first.start);
    range.setEnd(last.node, to - last.start);
    return range;
  });
}

/** Scrolls the page, and every box around the range that scrolls by itself. */
function reveal(range: Range): void {
  for (let box = range.startContainer.parentElement; box && box !== document.body; box = box.parentElement) {
    box.scrollTop += range.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 2;
  }
  const { top, bottom } = range.getBoundingClientRect();
  if (top < innerHeight / 8 || bottom > innerHeight) scrollBy(0, top - innerHeight / 2);
}

/** Highlights the matches under `root`, and brings the first into view. */
export function showMatches(root: Element, terms: string[]): void {
  const ranges = terms.length ? rangesOf(root, terms) : [];
  CSS.highlights?.set('match', new Highlight(...ranges));
  if (ranges[0]) reveal(ranges[0]);
}
