import { describe, expect, onTestFinished, test } from 'vitest';
import { Connection } from '../../src/browser/cdp/connection.ts';
import { Chromium } from '../../src/browser/chromium.ts';
import { infoOf } from '../../src/browser/launch.ts';
import { spawnBrowser } from '../../src/browser/process/spawn.ts';
import { browserBinaries } from '../support/browsers.ts';
import { html, site } from '../support/site.ts';

const VISITS = html(`tool('visits', () => localStorage.n = Number(localStorage.n ?? 0) + 1)`);

describe.each(browserBinaries())('%s', (binary) => {
  /** A browser that has shown two pages, one after the other. It is headless, whatever `given` tells our side. */
  async function afterTwoPages(given = {}) {
    const options = { args: [process.env.WEBMCP_PROOF_BROWSER_ARGS] };
    const child = spawnBrowser(binary, options);
    const connection = new Connection(child.transport);
    const browser = new Chromium(connection, infoOf('Chrome/156', options), { ...options, ...given }, child);
    onTestFinished(() => browser.close());
    const { url } = await site({ '/': VISITS });
    const visit = async () => {
      const page = await browser.newPage({});
      await page.goto(url);
      const { value } = await page.call('visits', {});
      await page.close();
      return { id: page.id, value };
    };
    const { root } = connection;
    const pages = async () => (await root.send('Target.getTargets', { filter: [{ type: 'page' }] })).targetInfos;
    await visit();
    const afterOne = await pages();
    await visit();
    return { root, visit, pages, afterOne };
  }

  test('from the second page on, the next one starts early and has no state', async () => {
    const { visit, pages, afterOne } = await afterTwoPages();
    const spares = await pages();
    expect([afterOne.length, spares.length]).toEqual([0, 1]);
    expect(await visit()).toEqual({ id: spares[0].targetId, value: 1 });
    expect((await Promise.all([visit(), visit(), visit()])).map(({ value }) => value)).toEqual([1, 1, 1]);
  });

  test('a person who watches sees no extra window', async () => {
    expect(await (await afterTwoPages({ headed: true })).pages()).toEqual([]);
  });

  test.each(['crashed', 'was closed'])('a spare page that %s is not used', async (how) => {
    const { root, visit, pages } = await afterTwoPages();
    const [{ targetId }] = await pages();
    const { sessionId } = await root.send('Target.attachToTarget', { targetId, flatten: true });
    const session = root.connection.session(sessionId);
    await new Promise((resolve) => {
      session.on('Inspector.targetCrashed', resolve);
      session.ended.on(resolve);
      void (how === 'crashed' ? session.attempt('Page.crash') : root.attempt('Target.closeTarget', { targetId }));
    });
    // Our own session on it hears the same, in the same turn of the browser.
    await pages();
    const { id, value } = await visit();
    expect([id === targetId, value]).toEqual([false, 1]);
    expect((await pages()).map((page) => page.targetId)).not.toContain(targetId);
  });
});
