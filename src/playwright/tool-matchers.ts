import type { ExpectMatcherState, MatcherReturnType } from '@playwright/test';
import { TEXTS } from '../library/arguments.ts';
import { describeMismatch, mismatches } from '../model/match.ts';
import type { Tool } from '../model/records.ts';
import { usageError } from '../util/errors.ts';
import type { Json } from '../util/json.ts';
import { didYouMean } from '../util/suggest.ts';
import { duration, listOf, show } from '../util/text.ts';
import { Assertion, patternOf } from './assertion.ts';
import { FIXTURES } from './fixture.ts';
import type { MatcherOptions } from './types.ts';

const namesOf = (tools: Tool[]): string[] => [...new Set(tools.map(({ name }) => name))];

/** Waits until `check` returns no failure. `settled` also waits for a quiet catalog, where a late tool could fail it. */
async function matchCatalog(
  assertion: Assertion,
  received: unknown,
  settled: boolean,
  check: (tools: Tool[]) => string | undefined,
): Promise<MatcherReturnType> {
  const fixture = FIXTURES.get(received as object);
  if (!fixture) throw usageError('usage', 'This matcher takes the webmcp fixture, as in expect(webmcp).');
  const { redactor } = fixture.watch.options;
  const page = await fixture.page();
  let failure: string | undefined;
  do {
    // Throws where the browser has no WebMCP.
    await page.listTools({ waitMs: 0 });
    await page.events.until(() => !page.alive || !check(page.tools()), assertion.left());
    failure = check(await page.listTools(settled && !check(page.tools()) ? {} : { waitMs: 0 }));
  } while (failure && assertion.left() > 0);

  const names = namesOf(page.tools());
  if (!failure && !names.length && !(await page.support()).api) {
    failure = `${page.url()} has no WebMCP, so it says nothing of which tools the site offers.`;
  } else if (failure) failure += ` (waited ${duration(assertion.timeout)})`;
  if (!failure) return assertion.result('webmcp', undefined, redactor);
  const offers = names.length ? `${page.url()} offers: ${listOf(names)}` : `${page.url()} offers no tools.`;
  const diagnostics = (await page.diagnostics()).slice(0, 5).map(({ message }) => message);
  return assertion.result('webmcp', [failure, offers, ...diagnostics].join('\n'), redactor);
}

export async function toHaveTool(
  this: ExpectMatcherState,
  received: unknown,
  name: string,
  { matching = {}, ...options }: MatcherOptions & { matching?: unknown } = {},
): Promise<MatcherReturnType> {
  if (typeof name !== 'string') throw usageError('usage', `toHaveTool() takes a name, not ${show(name, 60)}.`);
  const assertion = new Assertion('toHaveTool', this, options);
  const pattern = patternOf(matching);
  return matchCatalog(assertion, received, assertion.isNot, (tools) => {
    const misses = tools.flatMap((tool) => (tool.name === name ? [mismatches(tool as unknown as Json, pattern)] : []));
    const found = misses.some(({ length }) => !length);
    if (found !== assertion.isNot) return undefined;
    if (found) return `The page offers ${show(name)}, expected it not to.`;
    const [miss] = misses.flat();
    return miss ? `${name} has ${describeMismatch(miss)}` : `No tool ${show(name)}.${didYouMean(name, namesOf(tools))}`;
  });
}

export async function toHaveTools(
  this: ExpectMatcherState,
  received: unknown,
  names: readonly string[],
  options: MatcherOptions = {},
): Promise<MatcherReturnType> {
  if (!TEXTS.accepts(names)) throw usageError('usage', `toHaveTools() takes a list of names, not ${show(names, 60)}.`);
  const assertion = new Assertion('toHaveTools', this, options);
  return matchCatalog(assertion, received, true, (tools) => {
    const offered = namesOf(tools);
    const differences = Object.entries({
      Missing: names.filter((name) => !offered.includes(name)),
      'Not expected': offered.filter((name) => !names.includes(name)),
    }).flatMap(([word, found]) => (found.length ? [`${word}: ${listOf(found)}.`] : []));
    if (assertion.isNot) return differences.length ? undefined : 'The page offers exactly these tools.';
    return differences.join(' ') || undefined;
  });
}
