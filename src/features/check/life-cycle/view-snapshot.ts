import type { Page } from '../../../browser/types.ts';

/** What a visitor sees of the top document. */
export interface ViewSnapshot {
  text: string;
  controls: number;
}

const READ_VIEW = `({
  text: (document.body?.innerText ?? '').slice(0, 50000),
  controls: [...document.querySelectorAll('a[href], button, input, select, textarea')]
    .filter((control) => !control.disabled && control.checkVisibility()).length,
})`;

export const readView = async (page: Page): Promise<ViewSnapshot> =>
  (await page.evaluate(READ_VIEW)) as unknown as ViewSnapshot;

/** The share of their words that two views have in common, from 0 to 1. */
export function likeness(a: ViewSnapshot, b: ViewSnapshot): number {
  const [ours, theirs] = [new Set(a.text.match(/\S+/g)), new Set(b.text.match(/\S+/g))];
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  const all = ours.size + theirs.size - shared;
  return all ? shared / all : 1;
}
