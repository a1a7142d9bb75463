import { once } from 'node:events';
import { get } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { listen } from '../../src/inspector/server.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';
import { connect, inspect, placeOf, shop, socketUrl } from './support.ts';

test('the page and the socket need the token, our own Host and no other Origin', async () => {
  let admitted = 0;
  const { url, close } = await listen(0, () => admitted++);
  onTestFinished(close);
  const { origin, port, hostname } = new URL(url);
  const statuses = (address, headers = {}) =>
    Promise.all([
      once(get(address, { headers }), 'response').then(([response]) => response.resume().statusCode),
      new Promise((resolve) =>
        new WebSocket(socketUrl(address), { headers })
          .on('open', () => resolve(101))
          .on('unexpected-response', (_, response) => resolve(response.statusCode)),
      ),
    ]);

  expect(hostname).toBe('127.0.0.1');
  for (const [address, headers] of [
    [`${origin}/?`],
    [`${origin}/?token=`],
    [`${url}x`],
    [url, { host: `shop.test:${port}` }],
    [url, { host: `shop.test:${port}`, origin: `http://shop.test:${port}` }],
    [url, { origin: 'http://127.0.0.1:3000' }],
    [url, { origin: 'null' }],
  ]) {
    expect(await statuses(address, headers), JSON.stringify([address, headers])).toEqual([403, 403]);
  }
  expect(admitted).toBe(0);
  expect(await statuses(url, { origin })).toEqual([200, 101]);
  expect(await statuses(url, { host: `localhost:${port}`, origin: `http://localhost:${port}` })).toEqual([200, 101]);

  const { headers } = await fetch(url);
  expect(headers.get('content-security-policy')).toMatch(
    /^default-src 'none'; script-src 'sha256-.*frame-ancestors 'none'$/,
  );
  expect([headers.get('referrer-policy'), headers.get('set-cookie')]).toEqual(['no-referrer', null]);
  await expect(listen(Number(port), () => {})).rejects.toThrow(/it is in use. Pass another --port/);
});

test('it attaches to a session, shows its calls without secrets, and ends with it', async () => {
  const [served, folder] = [await shop(), project()];
  const inSession = (...args) => folder.json(['--session', 'shop', ...args]);
  await inSession('open', served.url);
  await inSession('invoke', 'unlock', '--params', '{"password": "open sesame"}');
  const inspector = await inspect(folder, ['--session', 'shop']);
  const ui = await connect(inspector.url);
  await ui.until(() => ui.calls().length === 1 && ui.seen.frames > 0);
  expect(ui.calls()[0].call).toMatchObject({ toolName: 'unlock', input: { password: '[redacted]' } });

  await inSession('invoke', 'order', '--params', '{"item": "item-100000"}');
  await ui.until(() => ui.calls()[1]?.call.status === 'awaiting_user');
  await ui.gesture({ type: 'click', ...placeOf('confirm') });
  await ui.until(() => ui.calls()[1].call.status === 'completed');
  expect(served.state.orders).toBe(1);

  // Another watcher gets a frame of the static page, and takes nothing from this one as it leaves.
  const second = await inspect(folder, ['--session', 'shop']);
  const other = await connect(second.url);
  await other.until(() => other.seen.frames > 0);
  second.child.kill('SIGINT');
  await second.done;
  const before = ui.seen.frames;
  await ui.send({ op: 'goto', url: '/about' });
  await ui.until(() => ui.seen.frames > before && ui.seen.page.tools[0]?.name === 'hours');

  await inSession('close');
  expect((await inspector.done).code).toBe(0);
});

test('it says why it cannot start', async () => {
  const folder = project();
  const { url } = await site({ '/': html('') });
  expect(await folder.json(['inspect'])).toMatchObject({ code: 2, errorCode: 'session_not_found' });
  expect(await folder.json(['inspect', url, '--no-webmcp'])).toMatchObject({
    code: 3,
    errorCode: 'webmcp_unsupported',
  });
});
