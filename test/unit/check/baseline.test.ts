import { expect, test } from 'vitest';
import { openBaseline } from '../../../src/features/check/baseline.ts';
import { view } from '../../../src/features/check/view.ts';
import { Redactor } from '../../../src/semantics/redact.ts';
import { project } from '../../support/project.ts';

const finding = (tool, rule = 'valid-input-crashes', severity = 'error') => ({
  tool,
  rule,
  severity,
  message: `About ${tool}`,
});
const page = (findings, rest = {}) => ({
  url: 'https://preview-1.example/cart',
  tools: ['a', 'b'].map((name) => ({ name, calls: 3 })),
  findings,
  notTested: [],
  ...rest,
});

async function apply(file, result, choices = {}) {
  const baseline = await openBaseline({ baseline: file, ...choices }, new Redactor(['hunter22']));
  const applied = baseline.apply(result);
  await baseline.save();
  const run = { plan: { urls: [], failOn: 'error' }, results: [applied] };
  return view.problem(run)?.code;
}

async function saved(findings, name = 'baseline.json') {
  const { path, read, write } = project();
  expect(await apply(path(name), page(findings), { updateBaseline: true })).toBeUndefined();
  return { file: path(name), read: () => read(name), write: (content) => write(name, content) };
}

test.each(['baseline.json', 'baseline.yaml'])(
  'with %s, known findings pass, and new and stale ones fail',
  async (name) => {
    const { file } = await saved([finding('a'), finding('b', 'never-settles', 'warning')], name);
    expect(await apply(file, page([finding('a')], { url: 'https://preview-2.example/cart/' }))).toBeUndefined();
    expect(await apply(file, page([finding('a'), finding('b')]))).toBe('check_failed');
    expect(await apply(file, page([finding('a'), finding('a')]))).toBe('check_failed');
    expect(await apply(file, page([finding('a'), finding('b', 'never-settles')]))).toBe('check_failed');
    expect(await apply(file, page([finding('a')], { url: 'https://preview-1.example/other' }))).toBe('check_failed');
    expect(await apply(file, page([]))).toBe('baseline_stale');
    expect(await apply(file, page([], { tools: [], catalog: [] }))).toBe('baseline_stale');
  },
);

test('an entry that was not looked for is neither stale nor dropped', async () => {
  const { file, read } = await saved([finding('a')]);
  const before = read();
  for (const [rest, choices] of [
    [{}, { rules: ['no-tools'] }],
    [{}, { tools: ['b'] }],
    [{}, { calls: false }],
    [{ url: '/other' }, {}],
    [{ state: 'signed-in' }, {}],
    [{ tools: [{ name: 'a', calls: 0 }] }, {}],
  ]) {
    expect(await apply(file, page([], rest), choices)).toBeUndefined();
    await apply(file, page([], rest), { ...choices, updateBaseline: true });
    expect(read()).toBe(before);
  }
});

test('an update drops stale entries, keeps notes and writes no secret', async () => {
  const { file, read, write } = await saved([finding('a'), finding('b')]);
  write(read().replace('"tool": "a"', '"note": "Ticket 7", "tool": "a"'));
  await apply(file, page([{ ...finding('a'), message: 'It sent hunter22' }]), { updateBaseline: true });
  expect(JSON.parse(read())).toEqual({
    formatVersion: 1,
    findings: [{ ...finding('a'), page: '/cart', message: 'It sent [redacted]', note: 'Ticket 7' }],
  });
});

test('a missing, newer or foreign file is an error, and is not overwritten', async () => {
  const { path, read } = project({ 'package.json': { name: 'shop' }, 'new.json': { formatVersion: 2, findings: [] } });
  await expect(apply(path('none.json'), page([]))).rejects.toThrow('Add --update-baseline to create it');
  await expect(apply(undefined, page([]), { updateBaseline: true })).rejects.toThrow('Add --baseline');
  await expect(apply(path('new.json'), page([]))).rejects.toThrow('Update webmcp-proof');
  await expect(apply(path('package.json'), page([]), { updateBaseline: true })).rejects.toMatchObject({ exitCode: 2 });
  expect(read('package.json')).toContain('shop');
});

test('one entry covers the crawled pages of a pattern, whatever their ids, and is stale only if none has it', async () => {
  const { path, read } = project();
  async function crawl(pages, choices = {}) {
    const baseline = await openBaseline({ baseline: path('b.json'), ...choices }, new Redactor([]));
    const results = Object.entries(pages).map(([url, findings], at, all) =>
      baseline.apply(page(findings, { url, foundOn: '/', ...(at === all.length - 1 && { skippedPages: [] }) })),
    );
    await baseline.save();
    return view.problem({ plan: { urls: [], failOn: 'error' }, results })?.code;
  }
  const known = [finding('a')];
  await crawl({ '/orders/k_41': known, '/orders/k_52': known }, { updateBaseline: true });
  expect(JSON.parse(read('b.json')).findings).toMatchObject([{ page: '/orders/*' }]);
  expect(await crawl({ '/orders/k_63': [], '/orders/k_74': known, '/orders/k_85': known })).toBeUndefined();
  expect(await crawl({ '/orders/k_63': known, '/users/k_63': known })).toBe('check_failed');
  expect(await crawl({ '/orders/k_63': [], '/help': [] })).toBe('baseline_stale');
  expect(await apply(path('b.json'), page([], { url: '/orders/k_63', skippedPages: [] }))).toBeUndefined();
});
