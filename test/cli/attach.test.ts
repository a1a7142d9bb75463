import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { launchArguments } from '../../src/browser/process/arguments.ts';
import { killTree, OWN_GROUP } from '../../src/util/processes.ts';
import { browserBinaries } from '../support/browsers.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';

/** A browser in a process of its own, with a port instead of a pipe. */
async function runningBrowser(binary, profile) {
  const args = launchArguments({ args: [process.env.WEBMCP_PROOF_BROWSER_ARGS] }, profile).slice(0, -2);
  const child = spawn(binary, [...args, '--remote-debugging-port=0', 'about:blank'], { detached: OWN_GROUP });
  const closed = once(child, 'close');
  const kill = () => {
    killTree(child);
    return closed;
  };
  onTestFinished(kill);
  for await (const line of createInterface(child.stderr)) {
    const [, port] = /^DevTools listening on ws:\/\/[^:]+:(\d+)/.exec(line) ?? [];
    if (!port) continue;
    child.stderr.resume();
    return { endpoint: `http://127.0.0.1:${port}`, kill };
  }
  throw new Error('The browser did not start.');
}

test.each(browserBinaries())('--cdp borrows %s, and leaves it as it was', async (binary) => {
  const { json, path } = project();
  const { endpoint, kill } = await runningBrowser(binary, path('profile'));
  const { url } = await site({
    '/': html(`tool('visits', () => localStorage.n = Number(localStorage.n ?? 0) + 1);
      // We answer the alert, so we have heard of the call before the browser is killed.
      tool('hang', async () => { await fetch('/'); alert('Started'); await fetch('/kill'); await new Promise(() => {}); })`),
    '/kill': () => void kill(),
  });
  for (const _ of [1, 2]) {
    expect((await json(['invoke', url, 'visits', '--cdp', endpoint])).data).toMatchObject({
      value: 1,
      browser: { webmcp: 'attached' },
    });
  }
  const pages = async () => (await (await fetch(`${endpoint}/json`)).json()).filter(({ type }) => type === 'page');
  await expect.poll(pages, { timeout: 60_000 }).toMatchObject([{ url: 'about:blank' }]);

  expect(await json(['invoke', url, 'hang', '--cdp', endpoint])).toMatchObject({
    code: 3,
    data: { status: 'interrupted' },
  });
  expect(await json(['list', url, '--cdp', endpoint])).toMatchObject({ code: 3, errorCode: 'browser_unreachable' });
});
