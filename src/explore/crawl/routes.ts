// Client-side routes that no link names, because a button navigates to them.
import type { Page } from '../../browser/types.ts';
import { ignore } from '../../util/async.ts';
import { DEEP_SEARCH, LABEL_OF, look, lookForAll } from '../probing/page-scripts.ts';
import { ACTING_ELEMENT, type Link, labelActs } from './links.ts';

const MOST_CONTROLS = 12;
const CONTROLS = `within(document).filter((element) =>
  element.matches(':is(nav, [role=navigation], [role=tablist], [role=menubar], header, aside) :is(button, a:not([href]), [role=tab], [role=menuitem]), [role=link]:not([href])') &&
  !element.matches(${JSON.stringify(ACTING_ELEMENT)}) && !element.closest('form, a[href]') && element.checkVisibility())`;

/** The labels of the page's navigation buttons. One without a label could do anything, so it is left alone. */
export async function readNavigationButtons(page: Page): Promise<string[]> {
  const labels = await lookForAll<string>(page, `(() => { ${DEEP_SEARCH} return ${CONTROLS}.map(${LABEL_OF}); })()`);
  return [...new Set(labels)].filter((label) => /\p{L}/u.test(label) && !labelActs(label)).slice(0, MOST_CONTROLS);
}

/** Clicks each button on a page that is thrown away afterwards. Meanwhile it may fetch code, and nothing else. */
export async function routesBehind(page: Page, labels: string[]): Promise<Link[]> {
  const urls: string[] = [];
  await page.intercept(({ navigation, url }) => {
    if (navigation) urls.push(url);
    // A router may load a route's code before it changes the URL.
    const isCode = !navigation && /\.(m?js|[jt]sx?|vue|css)$/.test(new URL(url).pathname);
    return isCode ? 'send' : 'block';
  });
  for (const label of labels) {
    const click = `(() => { ${DEEP_SEARCH} ${CONTROLS}.find((element) => ${LABEL_OF}(element) === ${JSON.stringify(label)})?.click(); })()`;
    await page.observe(() => look(page, click)).catch(ignore);
    urls.push(page.url());
  }
  return urls.map((url) => ({ url }));
}
