import { expect, test } from 'vitest';
import { Frontier } from '../../../src/explore/crawl/frontier.ts';
import { classifyLinks, isUnsafeUrl, labelActs } from '../../../src/explore/crawl/links.ts';
import { Scheduler } from '../../../src/explore/scheduler.ts';

const SITE = 'http://localhost';

function crawl(paths, catalogOf = () => 'same', maxPages = 100) {
  const frontier = new Frontier({ starts: [`${SITE}/`], crawl: true, maxPages, isUnsafe: () => false });
  frontier.add(
    paths.map((path) => ({ url: new URL(path, SITE).href })),
    '/',
  );
  const visited = [];
  for (let batch = frontier.take(6); batch.length; batch = frontier.take(6)) {
    for (const { url } of batch) frontier.visited(url, catalogOf(url));
    visited.push(...batch.map(({ url }) => url.slice(SITE.length)));
  }
  return { visited, skipped: frontier.skipped() };
}
const numbered = (prefix, count) => Array.from({ length: count }, (_, at) => `${prefix}${at}`);

test('each page is visited once; a hash route is a page, and an anchor, a file or another origin is none', () => {
  const paths = [
    '/index.html',
    '/#top',
    '/a',
    '/a/',
    '/a?utm_source=x',
    '/#/cart',
    '/a.pdf',
    '//other/',
    'mailto:a@b.c',
  ];
  expect(crawl(paths).visited).toEqual(['/a', '/#/cart']);
});

test('pages of one pattern are sampled only while they have one catalog', () => {
  expect(crawl(numbered('/p/', 20)).visited).toHaveLength(3);
  expect(crawl(numbered('/p/', 20), (url) => url).visited).toHaveLength(20);
});

test('the page limit cuts off no section', () => {
  const { visited, skipped } = crawl([...numbered('/p/', 20), '/cart'], (url) => url, 4);
  expect(visited).toEqual(['/p/0', '/cart', '/p/1']);
  expect(new Set(skipped.map(({ reason }) => reason))).toEqual(new Set(['max-pages']));
});

test.each([
  ['/logout', true],
  ['/users/sign_out', true],
  ['/index.php?action=x', true],
  ['/cart?add-to-cart=7', true],
  ['/orders/7/cancel', true],
  ['/#/logout', true],
  ['/subscribe-now', true],
  ['/blog/how-to-cancel-an-order', false],
  ['/cancellation-policy', false],
  ['/checkout', false],
  ['/market', false],
])('%s is unsafe: %s', (path, unsafe) => {
  expect(isUnsafeUrl(SITE + path, { writes: ['GET /subscribe-now'] })).toBe(unsafe);
});

test('a label that acts, as against a title', () => {
  expect(['Sign out', 'Déconnexion', 'Delete draft', 'How to delete a draft', 'Drafts'].map(labelActs)).toEqual([
    true,
    true,
    true,
    false,
    false,
  ]);
});

test('a verb in a label is part of a name where most links of the same route are plain', () => {
  const acting = (links) =>
    classifyLinks(Object.entries(links).map(([path, label]) => ({ url: SITE + path, label })))
      .filter(({ acts }) => acts)
      .map(({ url }) => url.slice(SITE.length));
  const products = { '/p/A-1': 'Lamp', '/p/A-2': 'Desk', '/p/A-3': 'Chair' };
  expect(acting({ ...products, '/p/A-4': 'Clear 4K Webcam' })).toEqual([]);
  expect(acting({ ...products, '/p/A-4': 'Log out' })).toEqual(['/p/A-4']);
  expect(acting({ ...products, '/p/A-1/x': 'Remove', '/p/A-1?x=1': 'Remove' })).toHaveLength(2);
  expect(acting({ '/row/1': 'Remove', '/row/2': 'Remove', '/row/3': 'Remove', '/row/4': 'Poista' })).toHaveLength(3);
  expect(acting({ '/me/a': 'Orders', '/me/b': 'Cards', '/me/c': 'Help', '/me/d': 'Delete account' })).toEqual([
    '/me/d',
  ]);
});

test('a task that runs alone overlaps with none, and a subtask does not wait for its parent', async () => {
  const scheduler = new Scheduler(2);
  let running = 0;
  const task = async () => {
    const beside = running++;
    await scheduler.run(() => new Promise((resolve) => setImmediate(resolve)));
    return Math.max(beside, --running);
  };
  const results = await Promise.all([
    scheduler.run(task),
    scheduler.run(task),
    scheduler.alone(task),
    scheduler.run(task),
  ]);
  expect(results).toEqual([1, 1, 0, 0]);
});
