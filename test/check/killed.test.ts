import { once } from 'node:events';
import { expect, test } from 'vitest';
import { deferred } from '../../src/util/async.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';

test.skipIf(process.platform === 'win32')('a check that is killed releases no write', async () => {
  const open = deferred();
  const web = await site({
    // The connection ends with the browser.
    '/open': (_, response) => open.resolve([once(response, 'close')]),
    '/': html(`const save = () => fetch('/save', { method: 'PUT', keepalive: true }).catch(() => {});
      onpagehide = save;
      setInterval(save, 5);
      tool('wait', () => fetch('/open'));`),
  });
  const { child } = project().start(['check', web.url]);
  const [closed] = await open.promise;
  child.kill('SIGKILL');
  await closed;
  await fetch(web.url);
  expect(web.writes()).toEqual([]);
});
