import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { render as renderHtml } from '../../src/report/reporters/html.ts';
import { call, drillRun, evalRun, FAILURE, LOCATION, PROVIDER, step, testRun } from '../evidence/runs.ts';
import { node, repository } from '../evidence/support.ts';
import { sharedHarness } from '../support/harness.ts';
import { project } from '../support/project.ts';

const harness = sharedHarness();

/** The report opened from disk, as a person opens it. Any error or request fails the test. */
async function open(html: string) {
  const url = pathToFileURL(project({ 'report.html': html }).path('report.html')).href;
  const ours = await (await harness()).newPage('http://127.0.0.1/');
  const page = await ours.playwright();
  const troubles = [];
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('console', (message) => troubles.push(message.text()));
  page.on(
    'request',
    (request) => request.url() === url || request.url().startsWith('data:') || troubles.push(request.url()),
  );
  onTestFinished(async () => {
    await ours.close();
    expect(troubles).toEqual([]);
  });
  await page.goto(url);
  await page.waitForSelector('main');
  return page;
}

const show = (...runs) => open(renderHtml(runs, {}));
const names = (page, within = 'main') => page.locator(`${within} .item-head .name`).allTextContents();
const focused = (page) => page.evaluate(() => document.activeElement.title || document.activeElement.textContent);

async function openAll(page) {
  const closed = page.locator('[aria-expanded=false]');
  while (await closed.count()) await closed.evaluateAll((all) => all.forEach((each) => void each.click()));
}

const POST = {
  kind: 'request',
  atMs: 1,
  method: 'POST',
  url: 'http://shop.test/book',
  status: 201,
  write: true,
  certain: true,
};
const MISS = {
  verdict: 'failed',
  failure: 'wrong_tool',
  reason: 'It searched.',
  failedStep: 0,
  steps: [step([call('search')])],
};
const LOST = {
  name: 'lost-response',
  verdict: 'failed',
  reason: 'It booked twice.',
  cause: 'No key.',
  timeline: [
    { atMs: 0, kind: 'request', text: 'POST /book' },
    { atMs: 5, kind: 'fault', text: 'the reply is dropped' },
    { atMs: 9, kind: 'count', text: '2 bookings' },
  ],
};
const mixed = () => [
  testRun([
    { name: 'finds a seat', calls: [call('search', { value: { city: 'Tromsø' } })] },
    { name: 'three days', calls: [call('book', { effects: [POST] })], failure: FAILURE },
    { name: 'later', status: 'skipped', reason: 'Not built yet.' },
  ]),
  drillRun([{ name: 'baseline' }, LOST]),
  evalRun([{}, MISS, {}, { case: 'greets' }, { case: 'greets' }, { case: 'greets' }]),
];

describe('the report', () => {
  test('puts failures first, with diff, effects, timeline and trajectory', async () => {
    const page = await show(...mixed());
    expect(await page.textContent('h1')).toBe('3 of 7 checks failed');
    expect((await names(page)).slice(0, 4)).toEqual(['three days', 'lost-response', 'books a seat', 'finds a seat']);
    const texts = (selector: string) => page.locator(`.failures ${selector}`).allTextContents();
    expect(await texts('.diff mark')).toEqual(['3', '5']);
    expect(await texts('.excerpt mark')).toEqual(['days: 3']);
    expect(await texts('.effects li')).toEqual(['writePOST http://shop.test/book → 201']);
    expect(await texts('.timeline .what')).toEqual(['POST /book', 'the reply is dropped', '2 bookings']);
    expect(await texts('.figures')).toEqual(['67%2 of 3 · 21% to 94%']);
    expect(await texts('.expected')).toEqual(['book']);
    expect(await texts('.wrong .visible code')).toEqual(['search', 'book']);
    expect(await texts('.wrong .fold-head code')).toEqual(['search {}']);
  });

  test('shows the screenshot of a real failure', async () => {
    const shot = await (await show(testRun())).screenshot({ type: 'jpeg' });
    const page = await show(testRun([{ failure: FAILURE, screenshot: { jpeg: shot.toString('base64'), file: 'x' } }]));
    expect(
      await page.locator('figure img').evaluate((image) => image.decode().then(() => image.naturalWidth)),
    ).toBeGreaterThan(300);
  });

  test('never calls a run that died passed', async () => {
    const page = await show(testRun(undefined, { end: null }));
    expect(await page.textContent('h1')).toBe('1 of 2 tests could not run');
    expect(await page.textContent('.failures')).toContain('its process died');
  });

  test('is searched, filtered and read by keyboard', async () => {
    const page = await show(...mixed());
    await page.keyboard.type('/TROMSØ');
    await expect.poll(() => names(page)).toEqual(['finds a seat']);
    expect(await page.textContent('.fold-body')).toContain('"city": "Tromsø"');
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await expect.poll(() => page.locator('.fold-body').count()).toBe(0);

    await page.keyboard.type('/no such words');
    await expect.poll(() => page.textContent('[role=status]')).toBe('Nothing matches.');
    await page.keyboard.press('Escape');
    await page.getByRole('button', { name: '1 skipped' }).press('Enter');
    await expect.poll(() => names(page)).toEqual(['later']);
    await page.keyboard.press('Enter');

    await page.keyboard.type('jjj');
    expect(await focused(page)).toContain('books a seat');
    await page.keyboard.press('Tab');
    expect(await focused(page)).toBe('Run 2: wrong tool');
    await page.keyboard.press('ArrowRight');
    await expect.poll(() => page.textContent('.failures h3')).toBe('Run 3: passed');
  });

  test('follows the system into the dark, and can be switched back', async () => {
    const page = await show(...mixed());
    const brightness = () =>
      page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)[0]));
    expect(await brightness()).toBeGreaterThan(200);
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await brightness()).toBeLessThan(50);
    await page.getByRole('button', { name: 'Switch between light and dark' }).click();
    expect(await brightness()).toBeGreaterThan(200);
  });

  test('draws a cell for each of 5,000 trials, and a trajectory only when it is asked for', async () => {
    const trials = Array.from({ length: 5000 }, (_, at) => ({ case: `case ${at % 50}` }));
    trials[4999].steps = [step([], { text: 'a needle' })];
    const page = await show(evalRun(trials));
    expect([await page.locator('.cell').count(), await page.locator('.trial').count()]).toEqual([5000, 0]);
    await page.keyboard.type('/needle');
    await expect.poll(() => names(page)).toEqual(['case 49']);
    expect(await page.textContent('.trial h3')).toBe('Run 100: passed');
  });

  test('draws a long list in pages, and cuts a huge output', async () => {
    const tests = Array.from({ length: 250 }, () => ({}));
    const html = renderHtml([testRun([{ calls: [call('a', { value: ['x'.repeat(2 ** 22)] })] }, ...tests])], {});
    expect(html.length).toBeLessThan(2 ** 18);
    const page = await open(html);
    expect(await names(page)).toHaveLength(100);
    await page.getByRole('button', { name: 'Show more (151 left)' }).click();
    expect(await names(page)).toHaveLength(251);
  });
});

describe('markup stays text', () => {
  const ATTACK = `</script></title></pre><!--<script>"'><img src=x onerror=alert(1)><x-evil>&amp;$&${'w'.repeat(90)}`;
  const used: string[] = [];
  const evil = (where: string) => {
    used.push(`${ATTACK}[${where}]`);
    return used.at(-1);
  };

  async function expectOnlyText(page) {
    await openAll(page);
    expect(await page.locator('x-evil, img[src=x], main script').count()).toBe(0);
    const text = await page.textContent('main');
    // Inside JSON, a quote has a backslash before it.
    expect(used.splice(0).filter((each) => !text.replaceAll('\\"', '"').includes(each))).toEqual([]);
    await page.setViewportSize({ width: 360, height: 700 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
    return text;
  }

  test('in tests, drills and evals', async () => {
    const effects = [
      { ...POST, body: evil('body') },
      { kind: 'page-error', message: evil('page error') },
    ];
    const called = call(evil('tool'), {
      input: { [evil('key')]: evil('input') },
      value: evil('output'),
      error: evil('error'),
      effects,
    });
    const location = { ...LOCATION, excerpt: [evil('excerpt')] };
    const failure = {
      ...FAILURE,
      message: evil('message'),
      expected: evil('expected'),
      actual: evil('actual'),
      others: [evil('other')],
      location,
    };
    const timeline = [{ atMs: 0, kind: 'answer', text: evil('event') }];
    const steps = [
      step([called], { prompt: evil('prompt'), text: `${evil('said')}\u202e\u001b`, toolsVisible: [evil('visible')] }),
    ];
    const models = [{ ...PROVIDER, name: evil('model'), endpoint: evil('endpoint'), customEndpoint: true }];
    const page = await show(
      testRun([{ name: evil('test'), calls: [called], failure, toolsOffered: [evil('uncalled')] }], {
        browser: { name: evil('browser'), version: '1', webmcp: 'flag' },
      }),
      drillRun([{ ...LOST, reason: evil('reason'), cause: evil('cause'), timeline }], evil('subject')),
      evalRun([{ ...MISS, case: evil('case'), reason: evil('why'), steps }], {
        plan: { models },
        expected: [evil('wanted')],
      }),
    );
    expect(await expectOnlyText(page)).toContain('[said]\\u202e\\u001b');
  });

  test('in evidence, which shows its two lights apart', async () => {
    const gates = [
      { name: 'unit', run: 'exit 0' },
      { name: evil('gate'), run: node("console.log(fs.readFileSync('out', 'utf8')); process.exit(1)") },
    ];
    const repo = repository(gates, { out: evil('log') });
    await repo.verify();
    const page = await open(repo.read('evidence/latest/report.html'));
    expect(await page.title()).toContain(`${ATTACK}[gate]`);
    expect(await page.locator('.light h2').allTextContents()).toEqual([
      'Deterministic tests: failed',
      'An agent used the tools: not tested',
    ]);
    await expectOnlyText(page);
  });

  test('where scripts are forbidden, a summary shows', async () => {
    const html = renderHtml([testRun([{ name: ATTACK, failure: FAILURE }])], {});
    const page = await show(testRun());
    const seen = await page.evaluate((text) => {
      const parsed = new DOMParser().parseFromString(text.replace(/<style>.*?<\/style>/s, ''), 'text/html');
      return [parsed.querySelector('#report').textContent, parsed.querySelectorAll('x-evil').length];
    }, html);
    expect(seen).toEqual([expect.stringContaining(`failed: ${ATTACK}\n    ${FAILURE.message}`), 0]);
  });
});
