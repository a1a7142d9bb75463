import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';

const PAGE = html(`let count = 0, off = new AbortController(), release;
  tool('count', () => ++count, { signal: off.signal });
  tool('narrow', () => { off.abort(); tool('count', () => ++count, { inputSchema: { type: 'object', required: ['n'] } }); return 1; });
  tool('slow', () => new Promise((go) => { release = go; }));
  tool('release', () => { release('late'); return 1; });`);

const entryOf = (home, name) => JSON.parse(readFileSync(join(home, 'sessions', `${name}.json`), 'utf8'));

test("agent-browser's lines run unchanged, from any folder, and tell only what changed", async () => {
  const { url } = await site({ '/': PAGE });
  const { json, home } = project();
  const inSession = (...words) => json(['--session', 's', ...words], { cwd: project().dir });
  expect((await inSession('open', url)).data).toMatchObject({
    url,
    title: 'Test page',
    webmcp: { status: 'ready', available: true, toolCount: 4 },
  });
  expect(statSync(entryOf(home, 's').socket).mode & 0o077).toBe(0);
  expect((await inSession('webmcp', 'list')).data).not.toHaveProperty('webmcp');
  const first = await inSession('webmcp', 'invoke', 'count', '--params', '{}');
  expect([first.code, first.data.output, first.data.webmcp]).toEqual([0, 1, undefined]);
  expect((await inSession('invoke', 'narrow')).data.webmcp).toMatchObject({ toolCount: 4 });
  expect((await inSession('invoke', 'count', '--params', '{"n":1}')).data.output).toBe(2);
  expect((await inSession('reload')).data.webmcp).toMatchObject({ toolCount: 4 });
  expect((await json(['sessions'])).data.sessions).toMatchObject([{ name: 's', url, tools: 4, calls: 3 }]);
  expect((await inSession('close')).data).toEqual({ closed: true, sessions: ['s'] });
  expect((await inSession('close')).data.closed).toBe(true);
  expect(await inSession('list')).toMatchObject({ code: 2, errorCode: 'session_not_found' });
});

test('a detached call can be awaited or canceled, while a watch tells of it', async () => {
  const { url } = await site({ '/': PAGE });
  const { json, start } = project();
  await json(['open', url]);
  const watch = start(['watch', '--json']);
  await watch.printed('"type":"catalog"');
  const { data: pending } = await json(['invoke', 'slow', '--detach']);
  expect(pending.status).toBe('pending');
  await json(['invoke', 'release']);
  expect(await json(['result', pending.invocationId])).toMatchObject({ code: 0, data: { output: 'late' } });
  expect((await json(['cancel', pending.invocationId])).errorCode).toBe('webmcp_invocation_not_active');
  const { invocationId } = (await json(['invoke', 'slow', '--detach'])).data;
  expect((await json(['cancel', invocationId])).data.status).toBe('canceled');
  expect((await json(['result', 'nothing'])).errorCode).toBe('webmcp_invocation_not_found');
  await json(['close']);
  const { code, stdout } = await watch.done;
  const news = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const slow = news.flatMap(({ call }) => (call?.toolName === 'slow' ? call.status : []));
  expect([code, slow, news.at(-1).type]).toEqual([0, ['pending', 'completed', 'pending', 'canceled'], 'closed']);
});

test('a killed session is reported, and opens anew; an idle one ends', async () => {
  const { url } = await site({ '/': PAGE });
  const { json, home } = project();
  await json(['open', url]);
  process.kill(entryOf(home, 'default').pid, 'SIGKILL');
  expect(await json(['invoke', 'count'])).toMatchObject({ code: 3, errorCode: 'session_lost' });
  expect((await json(['open', url, '--idle', '1'])).code).toBe(0);
  await expect.poll(() => existsSync(join(home, 'sessions', 'default.json')), { timeout: 60_000 }).toBe(false);
});

test('two opens at once share one session, and one that fails leaves none', async () => {
  const { url } = await site({ '/': PAGE });
  const { json } = project();
  expect((await json(['open', 'nowhere'])).errorCode).toBe('invalid_url');
  expect((await json(['sessions'])).data.sessions).toEqual([]);
  const opened = await Promise.all([json(['open', url]), json(['open', url])]);
  expect(opened[0].data.targetId).toBe(opened[1].data.targetId);
});

test('open succeeds without WebMCP, and new flags take effect', async () => {
  const web = await site({ '/': PAGE });
  const { json } = project();
  const opened = await json(['open', web.url, '--no-webmcp']);
  expect([opened.code, opened.data.webmcp]).toEqual([0, undefined]);
  expect(await json(['list'])).toMatchObject({ code: 3, errorCode: 'webmcp_unsupported' });
  expect((await json(['open', web.url, '--header', 'X-Team: blue'])).data.webmcp.toolCount).toBe(4);
  expect(web.hits.at(-1).headers['x-team']).toBe('blue');
});
