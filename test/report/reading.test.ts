// The report as a person reads it, in Chromium and in Firefox. Playwright drives only its own build of Firefox.
import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { type Browser, launch } from 'puppeteer-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { view } from '../../src/features/check/view.ts';
import { render as renderHtml } from '../../src/report/reporters/html.ts';
import { render as renderMarkdown } from '../../src/report/reporters/markdown.ts';
import { call, drillRun, FAILURE, testRun } from '../evidence/runs.ts';
import { browserBinaries } from '../support/browsers.ts';
import { project } from '../support/project.ts';

const FIREFOX = ['/usr/bin/firefox-esr', '/usr/bin/firefox'].find(existsSync);
const BROWSERS = {
  Chromium: () =>
    launch({ executablePath: browserBinaries()[0], args: ['--no-sandbox', process.env.WEBMCP_PROOF_BROWSER_ARGS] }),
  // The report is a file, so Firefox needs no name resolved at all.
  Firefox: () =>
    launch({ browser: 'firefox', executablePath: FIREFOX, extraPrefsFirefox: { 'network.dns.disabled': true } }),
};
const POLL = { timeout: 30_000 };

const warning = (tool) => ({
  rule: 'description-missing',
  severity: 'warning',
  tool,
  url: 'http://shop.test/',
  message: 'Its parameter "size" has no description.',
  evidence: [],
  fix: 'Describe it.',
  reproduce: `webmcp-proof check http://shop.test/ --tool ${tool}`,
  source: { url: 'http://shop.test/tools.js', line: 12, column: 3 },
});
const tool = (name, url, coverage = 'exercised', more = {}) => ({
  name,
  url,
  coverage,
  calls: 1,
  durationMs: 1,
  ...more,
});
const LIMIT = { source: 'reported', reference: 'a forum', where: '/' };
const AGENT = {
  name: 'chatgpt',
  title: 'ChatGPT',
  verdict: 'degraded',
  getsTools: true,
  budgets: [],
  reasons: [{ ...LIMIT, tool: 'pay', effect: 'lost', message: 'It is a form.', fix: 'Register a script tool.' }],
};
function checkRun(cartTool = 'pay') {
  const [home, cart] = ['http://shop.test/', 'http://shop.test/cart'];
  const page = { findings: [], notTested: [], durationMs: 5 };
  const results = [
    {
      ...page,
      url: home,
      tools: ['search', 'hours', 'sizes'].map((name) => tool(name, home)),
      findings: ['search', 'sizes'].map(warning),
    },
    {
      ...page,
      url: cart,
      catalog: ['search', cartTool],
      tools: [tool(cartTool, cart, 'none', { calls: 0, reason: 'It needs a cart.' })],
      agents: [AGENT],
    },
  ];
  return { ...testRun(), kind: 'check', view, plan: { urls: [home, cart], failOn: 'error', seed: 1 }, results };
}
const LONG = { lines: Array.from({ length: 300 }, (_, at) => `line ${at}`), days: 5 };
const longFailure = () => testRun([{ name: 'three days', calls: [call('window', { value: LONG })], failure: FAILURE }]);
const lostResponse = () =>
  drillRun([{ name: 'lost-response', verdict: 'failed', reason: 'Duplicate write.', cause: 'No key.', timeline: [] }]);

describe.each(Object.keys(BROWSERS))('in %s', (name) => {
  // CI installs Firefox, so there its absence fails.
  const it = test.skipIf(name === 'Firefox' && !FIREFOX && !process.env.CI);
  let browser: Browser;
  beforeAll(async () => {
    if (name !== 'Firefox' || FIREFOX || process.env.CI) browser = await BROWSERS[name]();
  });
  afterAll(() => browser?.close());

  async function show(...runs) {
    const page = await browser.newPage();
    await page.setViewport({ width: 1280, height: 700 });
    onTestFinished(() => page.close());
    await page.goto(pathToFileURL(project({ 'report.html': renderHtml(runs, {}) }).path('report.html')).href);
    await page.waitForSelector('main');
    return page;
  }
  const texts = (page, selector) => page.$$eval(selector, (all) => all.map((each) => each.textContent));
  const text = async (page, selector) => (await texts(page, selector))[0];
  /** The text of the first highlighted match, if it is on screen and in no box that has scrolled it away. */
  const visibleMatch = (page) =>
    page.evaluate(() => {
      const [range] = CSS.highlights.get('match') ?? [];
      const { x, y, height } = range?.getClientRects()[0] ?? {};
      const seen = range && document.elementFromPoint(x + 2, y + height / 2)?.contains(range.startContainer);
      return seen ? range.toString() : undefined;
    });

  it('warnings are counted, listed and filterable, each with its severity and source', async () => {
    const page = await show(checkRun());
    expect(await text(page, 'h1')).toBe('2 warnings, 1 check passed');
    expect(await texts(page, '.verdict > .mark.passed')).toEqual([]);
    await page.click('.filter.warning');
    await expect.poll(() => text(page, '[role=status]'), POLL).toBe('2 matches');
    expect(await texts(page, '.item .name')).toEqual(['search: description-missing', 'sizes: description-missing']);
    expect(await text(page, '.item .record')).toMatch(/^Severitywarning.*tools\.js:12:3/);
  });

  it('the site map shows pages by tools, with coverage and verdicts', async () => {
    const page = await show(checkRun());
    expect(await texts(page, '.site-map thead th')).toEqual(['Tool', 'Coverage', '/', '/cart']);
    const rows = await page.$$eval('.site-map tbody tr', (all) =>
      all.map((row) => [...row.cells].map((cell) => cell.textContent.trim() || cell.children.length)),
    );
    expect(rows).toContainEqual(['search', 'exercised', 1, 1]);
    expect(rows).toContainEqual(['pay', 'none It needs a cart.', 0, 1]);
    expect(await text(page, '.agent')).toMatch(/ChatGPTdegraded.*pay: It is a form.*reported: a forum/);
  });

  it('on a phone, the site map has a page in view beside a long name and a reason', async () => {
    const page = await show(checkRun('pay_'.repeat(12)));
    await page.setViewport({ width: 390, height: 700 });
    const [card, column] = await Promise.all(
      ['.site-map', '.site-map .page'].map(async (selector) => (await page.$(selector)).boundingBox()),
    );
    expect(column.x + column.width).toBeLessThanOrEqual(card.x + card.width);
  });

  it('a long failure has its command on the first screen, ready to paste', async () => {
    const page = await show(longFailure());
    const command = await page.$('.failures .command code');
    expect(await command.evaluate((code) => code.textContent)).toMatch(/^npx webmcp-proof test /);
    expect((await command.boundingBox()).y).toBeLessThan(600);
  });

  it('search finds what is on the screen, and scrolls to it', async () => {
    const page = await show(longFailure(), lostResponse(), checkRun());
    for (const query of ['"days": 5', 'Likely cause', 'It needs a cart']) {
      await page.keyboard.press('Escape');
      await page.type('[type=search]', query);
      await expect.poll(() => visibleMatch(page), POLL).toBe(query);
      expect(await text(page, '[role=status]')).toBe('1 match');
    }
  });

  it('merged runs each have a name and a time, and the theme is remembered', async () => {
    const other = testRun(undefined, {
      startedAt: '2026-01-01T11:30:00.000Z',
      end: { endedAt: '2026-01-01T11:30:01.000Z' },
    });
    other.plan.tests[0].file = 'cart.webmcp.yaml';
    const page = await show(testRun(), other);
    expect(await texts(page, '.section-head')).toEqual([
      expect.stringMatching(/^Tests: shop\.webmcp\.yaml.*10:00:00 UTC/),
      expect.stringMatching(/^Tests: cart\.webmcp\.yaml.*11:30:00 UTC/),
    ]);
    await page.click('.bar > .quiet');
    await page.reload();
    expect(await page.evaluate(() => document.documentElement.dataset.theme)).toBe('dark');
  });
});

test('Markdown counts and lists warnings, and gives the command before a long output', () => {
  const summary = renderMarkdown([checkRun()], {});
  expect(summary).toContain('## ⚠️ 2 warnings, 1 check passed');
  expect(summary).toMatch(/\| Warnings \|\n.*\n\| .* \| 1 \| 0 \| 0 \| 0 \| 2 \|/);
  expect(summary).toMatch(/\| sizes: description-missing \(warning\) \| .*tools\.js:12:3 \| Its parameter/);
  expect(renderMarkdown([longFailure()], {})).toMatch(/```text\n\$ npx webmcp-proof test /);
});
