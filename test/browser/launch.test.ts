import { chmodSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { launchFirst } from '../../src/browser/launch.ts';
import { browserBinaries } from '../support/browsers.ts';
import { project } from '../support/project.ts';
import { html } from '../support/site.ts';

const [working] = browserBinaries();

/** Stand-ins for Ubuntu's Chromium, which crashes with a long dump, and for a browser from before WebMCP. */
function standIns() {
  const made = project({
    'page.html': html(`tool('days', () => 3)`),
    crashing: `#!/bin/sh\necho 'FATAL: No usable sandbox! See the docs' >&2\nyes '#1 0x5555 frame' | head -n 2000 >&2\nexit 1\n`,
    old: `#!/usr/bin/env node
      const fs = require('node:fs');
      new (require('node:net').Socket)({ fd: 3 }).on('data', (data) => {
        for (const message of String(data).split('\\0').filter(Boolean))
          fs.writeSync(4, JSON.stringify({ id: JSON.parse(message).id, result: { product: 'Chrome/120.0.1.2' } }) + '\\0');
      });`,
  });
  const [crashing, old] = ['crashing', 'old'].map((name) => made.path(name));
  for (const file of [crashing, old]) chmodSync(file, 0o755);
  return { ...made, crashing, old };
}

test('a browser that does not start gives way to the next, and the result says so', async () => {
  const { run, crashing } = standIns();
  const { code, stdout, stderr } = await run(['list', './page.html', '--json'], { env: { CHROME_BIN: crashing } });
  const warning = `Using ${working}, since ${crashing} did not start.`;
  expect([code, stderr]).toEqual([0, `Warning: ${warning}\n`]);
  expect(JSON.parse(stdout).data.browser).toMatchObject({ executablePath: working, warnings: [warning] });
});

test('an old browser is used only if no other starts', async () => {
  const { crashing, old } = standIns();
  const args = [process.env.WEBMCP_PROOF_BROWSER_ARGS];
  const browsers = [await launchFirst([old, working], { args }), await launchFirst([old, crashing], { args })];
  onTestFinished(() => Promise.all(browsers.map((browser) => browser.close())));
  expect(browsers.map(({ info }) => info.executablePath)).toEqual([working, old]);
  expect(browsers[0].info.warnings).toEqual([`Using ${working}, since ${old} is too old (120.0.1.2).`]);
});

test('if none starts, each is named with its own cause', async () => {
  await expect(launchFirst([standIns().crashing, process.execPath], {})).rejects.toMatchObject({
    code: 'browser_launch_failed',
    message: expect.stringMatching(
      /crashing did not start. Its sandbox.*\n {2}FATAL: No usable.*\n.*did not start. Check/,
    ),
  });
});
