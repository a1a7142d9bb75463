// How a test gets to a page. A URL with a generated id in it lasts only as long as the server's data.
import type { Recipe, RecipeStep } from '../../explore/recipe.ts';
import type { MappedPage } from '../../explore/site-map.ts';
import { originOf } from '../../model/routes.ts';
import { storedUrl as storedPath } from '../../runtime/origins.ts';
import { ignore } from '../../util/async.ts';
import { type Json, type JsonObject, sameJson } from '../../util/json.ts';
import { decodeComponent } from '../../util/text.ts';
import { isVolatileText } from '../content/volatile.ts';
import { callStep, literal, literalUrl, referenceAt } from '../syntax.ts';
import { nextInList, partsOf } from '../values.ts';
import { extractionOf, locateValue } from './locate.ts';
import type { Start } from './scenario.ts';

/** The first generated id in the path, query or hash of a page that the crawl found. */
export function generatedIdIn({ url, foundOn }: Pick<MappedPage, 'url' | 'foundOn'>): string | undefined {
  const { pathname, search, hash } = new URL(url);
  const parts = foundOn === undefined ? [] : (pathname + search + hash).split(/[/?&=#.]/);
  return parts.find((part) => isVolatileText(decodeComponent(part)));
}

/** `storedUrl` gives a page's URL as a suite names it, or undefined if it must be reached from the page that led to it. */
export async function startOf(
  page: MappedPage,
  pages: MappedPage[],
  storedUrl: (page: MappedPage) => string | undefined,
): Promise<Start> {
  const { pathname, search, hash } = new URL(page.url);
  const title = (pathname + search + hash).replace(/[^/?&=#]+/g, (part) => (isVolatileText(part) ? '*' : part));
  const stored = storedUrl(page);
  const direct = { url: page.url, title, stored: stored ?? literalUrl(page.url), state: page.state, steps: [] };
  const id = generatedIdIn(page);
  const parent = pages.slice(0, pages.indexOf(page)).find(({ name }) => name === page.foundOn);
  if (!parent || (id === undefined && stored !== undefined)) return direct;
  const via = async (steps: JsonObject[]): Promise<Start> => {
    const before = await startOf(parent, pages, storedUrl);
    return { ...before, title, link: undefined, steps: [...before.steps, ...steps] };
  };
  if (id === undefined) return via([{ goto: literal(pathname + search + hash) }]);
  const link = await parent.lab
    .withPage(async (open) => {
      await open.settled();
      return locateValue(open, id, 'a[href]');
    })
    .catch(ignore);
  if (!link) return direct;
  const steps: JsonObject[] = [{ read: literal(link.selector), attribute: 'href', as: 'link' }, { goto: '${link}' }];
  return { ...(await via(steps)), link: link.text };
}

/** The generated ids that a recipe sends as literals, or takes from the page's own URL. */
export function fixedIdsIn({ setup, step }: Recipe, page: MappedPage, ids: ReadonlySet<string>): Json[] {
  return [...setup, step].flatMap(({ input, bindings }) =>
    partsOf(input)
      .filter(
        ({ path, value }) =>
          String(value) === generatedIdIn(page) ||
          (ids.has(String(value)) && isVolatileText(String(value)) && !bindings.some(({ at }) => sameJson(at, path))),
      )
      .map(({ value }) => value),
  );
}

/**
 * Where an id comes from a read on another page, the test begins there. Failing that, the link to the page may hold
 * it. `reads` have no setup and no bindings.
 */
export function startWithIds(start: Start, wanted: Json[], reads: { step: RecipeStep; start: Start }[]): Start {
  for (const read of wanted.length && !start.state ? reads : []) {
    const parts = partsOf(read.step.call.value, ['found']).filter(
      ({ path }) => referenceAt(path) && !path.some((key) => isVolatileText(`${key}`)),
    );
    const sources = wanted.flatMap((id) => parts.find(({ value }) => value === id) ?? []);
    if (sources.length < wanted.length || originOf(read.start.url) !== originOf(start.url)) continue;
    const call = { ...callStep(read.step.tool, literal(read.step.input)), as: 'found' };
    const back = { goto: literal(storedPath(start.url, originOf(start.url))) };
    const next = sources.flatMap(({ path, value }) => {
      const other = nextInList({ found: read.step.call.value }, path);
      return other ? { ...other, after: value } : [];
    });
    return {
      ...read.start,
      title: start.title,
      steps: [...read.start.steps, call, back, ...start.steps],
      references: new Map([...next, ...sources].map(({ path, value }) => [value, referenceAt(path)])),
      nextIds: new Map(next.map(({ after, value }) => [after, value])),
    };
  }
  const [id = null] = wanted;
  const extract = start.link && wanted.every((each) => each === id) && extractionOf(start.link, String(id));
  if (!wanted.length || !extract) return start;
  const step = { extract, from: '${link}', ...(typeof id === 'number' && { number: true }), as: 'found' };
  return { ...start, steps: [...start.steps, step], references: new Map([[id, '${found}']]) };
}
