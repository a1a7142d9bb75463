import { expect, test } from 'vitest';
import { browserBinaries } from '../support/browsers.ts';
import { TRUST_OUR_KEY, token } from '../support/origin-trial.ts';
import { html, site } from '../support/site.ts';
import { config, installed, playwright } from './support.ts';

const [executablePath] = browserBinaries();

test('the fixture sees every tool under an Origin-Trial header, and forwards the old API', async () => {
  const { url } = await site({
    '/': (hit, response) => {
      response.setHeader('origin-trial', token(`http://${hit.headers.host}`, 30));
      return html(`(async () => {
        await tool('first', () => 1);
        await tool('second', () => 2);
        navigator.modelContext.registerTool({ name: 'old', description: 'Old', execute: () => 3 });
      })()`);
    },
  });
  const made = installed({
    'package.json': { type: 'module' },
    'webmcp-proof.config.json': { legacyApi: true },
    'playwright.config.js': config({ baseURL: url, launchOptions: { executablePath, args: [TRUST_OUR_KEY] } }),
    'e2e/trial.spec.js': `import { expect, test } from 'webmcp-proof/playwright';
      test('calls', async ({ page, webmcp }) => {
        await page.goto('/');
        expect((await webmcp.call('second')).value).toBe(2);
        expect((await webmcp.call('old')).value).toBe(3);
      });`,
  });
  expect(await playwright(made)).toMatchObject({ code: 0, titles: ['calls'], errors: {} });
}, 400_000);
