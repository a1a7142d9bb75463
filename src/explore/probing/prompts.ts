// A tool may show the page's own confirmation and wait for a click on it.
import type { Page } from '../../browser/types.ts';
import { labelLogsOut } from '../crawl/links.ts';
import { DEEP_SEARCH, LABEL_OF, look, lookForAll } from './page-scripts.ts';

/** A visible dialog or button. */
export interface Prompt {
  label: string;
  isButton: boolean;
}

const BUTTON = 'button:enabled, [role=button], input[type=submit], input[type=button]';
const VISIBLE = `within(document).filter((element) =>
  element.matches('dialog[open], [role$=dialog], ${BUTTON}') &&
  element.checkVisibility({ visibilityProperty: true, opacityProperty: true }))`;
const DESCRIBE = `((element) => ({ label: ${LABEL_OF}(element), isButton: element.matches('${BUTTON}') }))`;
/** More new buttons than this are a list of results, and no question. */
const MOST_CHOICES = 3;

export const readPrompts = (page: Page): Promise<Prompt[]> =>
  lookForAll<Prompt>(page, `(() => { ${DEEP_SEARCH} return ${VISIBLE}.map(${DESCRIBE}); })()`);

/** The labels of the buttons that have come up. One without a word, or a log-out, is never clicked. */
export function choicesSince(before: Prompt[], now: Prompt[]): string[] {
  const labelsOf = (prompts: Prompt[]): string[] => prompts.flatMap(({ label, isButton }) => (isButton ? [label] : []));
  const count = (prompts: Prompt[], label: string): number => labelsOf(prompts).filter((each) => each === label).length;
  const choices = [...new Set(labelsOf(now))].filter(
    (label) => count(now, label) === count(before, label) + 1 && /\p{L}/u.test(label) && !labelLogsOut(label),
  );
  return choices.length > MOST_CHOICES ? [] : choices;
}

/** Clicks the new button at `position`, if it is there by now, and returns its label. That may name a price. */
export async function choose(page: Page, before: Prompt[], position: number): Promise<string | undefined> {
  const label = choicesSince(before, await readPrompts(page))[position];
  if (label === undefined) return undefined;
  const isChosen = `(element) => element.matches('${BUTTON}') && ${LABEL_OF}(element) === ${JSON.stringify(label)}`;
  await look(page, `(() => { ${DEEP_SEARCH} ${VISIBLE}.findLast(${isChosen})?.click(); })()`);
  return label;
}
