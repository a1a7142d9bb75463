// The inspector's page in a real browser.
import { chromium } from 'playwright-core';
import { afterAll, onTestFinished } from 'vitest';
import { findBrowsers } from '../../src/browser/process/find.ts';
import { inspect } from './support.ts';

const browser = await chromium.launch({
  executablePath: findBrowsers(undefined, false)[0],
  args: [process.env.WEBMCP_PROOF_BROWSER_ARGS],
});
afterAll(() => browser.close());

/** `through` may put a proxy in front of the inspector's socket. */
export async function open(folder, url, { through = undefined, ...context } = {}) {
  const inspector = await inspect(folder, [url]);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...context });
  onTestFinished(() => page.close());
  page.setDefaultTimeout(90_000);
  const [problems, requests] = [[], []];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  page.on('request', (request) => requests.push(request.url()));
  if (through) await page.routeWebSocket(/\/live/, through);
  await page.goto(inspector.url);
  const button = (name) => page.getByRole('button', { name, exact: true });
  const choose = (name) => page.locator(`.tool:has(code:text-is("${name}"))`).click();
  const row = (name, status) =>
    page.locator(`.row:has(code:text-is("${name}")):has(.row-head [aria-label="${status}"])`);
  const run = async () => {
    await page.locator('.runner .primary[aria-disabled=false]').click();
  };
  return { inspector, page, problems, requests, button, choose, row, run };
}
