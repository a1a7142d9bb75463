import fc from 'fast-check';
import { expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { writesOf } from '../../src/model/calls.ts';
import { inParallel } from '../../src/util/async.ts';
import { sharedHarness } from '../support/harness.ts';
import { SEEDED } from '../support/properties.ts';
import { html, site } from '../support/site.ts';
import { chainRoutes, writeChain } from '../support/write-chains.ts';

// For a longer search: CHAINS=200 CHAINS_SEED=7 npx vitest run write-chains
const numRuns = Number(process.env.CHAINS ?? 8);
const seed = Number(process.env.CHAINS_SEED ?? SEEDED.seed);
const harness = sharedHarness();

test.each(['allow', 'block'] as const)(
  'with the policy %s, a write is reported, and arrives only if it is reported as sent',
  async (writes) => {
    const web = await site({ '/read': 'text' });
    const messages: string[] = [];
    new WebSocketServer({ server: web.server }).on('connection', (socket, { url }) =>
      socket.on('error', () => {}).on('message', () => messages.push(url)),
    );
    const chains = fc.sample(writeChain, { seed, numRuns, unbiased: true });
    const reported = [];
    await inParallel(chains, 2, async (chain, _, id) => {
      Object.assign(web.routes, chainRoutes(id, chain, web.crossSiteUrl));
      const page = await (await harness()).openPage(`${web.url}${id}/`, { writes });
      const record = await page.call('go', {}, { waitMs: 60_000, settle: id % 2 ? 'deferred' : 'all' });
      await page.drain();
      await page.close();
      reported[id] = writesOf(record.effects);
    });
    // By the time that another page has loaded, a write from a closed one would have come.
    await (await (await harness()).openPage(`${web.url}read`)).close();

    const arrivals = [...web.writes().map(({ path }) => path), ...messages];
    const results = chains.map((chain, id) => ({
      chain: JSON.stringify({ id, ...chain }),
      reported: reported[id].length,
      sent: reported[id].filter(({ held }) => !held).length,
      arrived: arrivals.filter((path) => path === `/${id}/write`).length,
    }));
    expect(results.filter(({ reported, sent, arrived }) => reported !== 1 || arrived > sent)).toEqual([]);
    if (writes === 'block') expect(arrivals).toEqual([]);
  },
  60_000 + numRuns * 10_000,
);

test.each(['dedicated', 'shared', 'service'])(
  'under a block, an outbox that a %s worker sets up as it starts is drained',
  async (context) => {
    const chain = { before: [], context, inside: ['outbox'], leaves: 'no', transport: 'fetch' };
    const web = await site({});
    const routes = chainRoutes(0, chain, web.crossSiteUrl);
    Object.assign(web.routes, routes, {
      '/0/': routes['/0/'].replace("tool('go'", "[tool('idle', () => 'ok')] && tool('go'"),
    });
    const writesAfter = async (name) => {
      const page = await (await harness()).openPage(`${web.url}0/`, { writes: 'block' });
      const record = await page.call(name, {}, { waitMs: 60_000, settle: 'deferred' });
      await page.drain();
      await page.close();
      return writesOf(record.effects);
    };
    expect(await writesAfter('go')).toMatchObject([{ method: 'DELETE', held: true }]);
    if (context === 'shared') expect(await writesAfter('idle')).toEqual([]);
    expect(web.writes()).toEqual([]);
  },
  60_000,
);

test.each(['allow', 'block'] as const)(
  'with the policy %s, a periodic write that first fires during a call is compared with control pages',
  async (writes) => {
    const script = `const state = { tab: crypto.randomUUID(), deleted: false }; let onTurn;
      const turn = () => new Promise((resolve) => (onTurn = resolve));
      setInterval(() => { fetch('/state', { method: 'PUT', body: JSON.stringify(state) }).catch(() => {}); onTurn?.('ok'); }, 1_400);
      tool('looks', turn);
      tool('deletes', () => { state.deleted = true; return turn(); });`;
    const web = await site({ '/': html(script), '/state': {} });
    const writesAfter = async (name) => {
      const page = await (await harness()).openPage(web.url, { writes });
      const record = await page.call(name, {}, { waitMs: 60_000 });
      await page.drain();
      await page.close();
      return writesOf(record.effects).map(({ changed }) => changed);
    };
    expect(await Promise.all(['looks', 'deletes'].map(writesAfter))).toEqual([[], [['body.deleted']]]);
  },
  90_000,
);
