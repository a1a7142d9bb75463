import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { browserBinaries } from '../support/browsers.ts';
import { shop } from './shop.ts';
import { config, installed, PLAYWRIGHT } from './support.ts';

const SPEC = `
import { expect, test } from 'webmcp-proof/playwright';

test.describe('shop', () => {
  test('days', async ({ page, webmcp }) => {
    await page.goto('/');
    await expect(await webmcp.call('days')).toHaveOutput({ days: 3 });
    await webmcp.call('throws').catch(() => {});
    expect(await page.evaluate(() => navigator.userAgent)).toBe('of-this-file');
  });
});

test('without the fixture', () => {});
`;

const EARLY = `
import { test as base, mergeTests } from '@playwright/test';
import { expect, test as ours } from 'webmcp-proof/playwright';

const theirs = base.extend({ page: ({ page }, use) => page.goto('/').then(() => use(page)) });

mergeTests(theirs, ours)('a page that was opened unseen', async ({ page, webmcp }) => {
  await expect(webmcp.call('days')).rejects.toThrow('first in mergeTests');
  await page.reload();
  await webmcp.call('wrapped');
});
`;

test('verify takes the calls as evidence, and counts each test once', async () => {
  const { url } = await shop();
  const gate = { name: 'e2e', run: `node ${PLAYWRIGHT} test`, junit: 'out/junit.xml' };
  const made = installed({
    '.gitignore': 'node_modules\nout\nevidence\n',
    'package.json': { type: 'module' },
    'webmcp-proof.config.json': { gates: [gate], browser: { executablePath: browserBinaries()[0] } },
    'playwright.config.js': config({ baseURL: url }),
    'e2e/shop/days.spec.js': `${SPEC}test.use({ launchOptions: { args: ['--user-agent=of-this-file'] } });`,
    'e2e/early.spec.js': EARLY,
  });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@t.test', ...args], { cwd: made.dir });
  git('init', '-q');
  git('add', '-A');
  git('commit', '-qm', 'Start');
  const { code, stdout, stderr } = await made.run(['verify']);
  expect(code, stdout + stderr).toBe(0);
  const evidence = JSON.parse(made.read('evidence/latest/verification.json'));
  expect(evidence).toMatchObject({ evidenceLevel: 'E3', tests: { passed: 3, failed: 0, skipped: 0 } });
  const reached = evidence.tools.filter((tool) => tool.webmcp_capability === 'passed');
  expect(reached.map(({ name }) => name)).toEqual(['days', 'wrapped']);
}, 400_000);
