import { expect, test } from 'vitest';
import { Timeline } from '../../../src/browser/effects/timeline.ts';
import { classifyRequest } from '../../../src/semantics/request-class.ts';

const INTERVAL = { calls: [], timer: { bornAt: Date.now(), delay: 60_000, repeats: true } };

/** On a busy machine the browser may pause a request before its page has reported the stack. */
function send(timeline, order, cause, method, path, body) {
  const message = { url: `http://shop.test${path}`, body: JSON.stringify(body) };
  const effect = { kind: 'request', method, url: message.url, ...classifyRequest({ method, ...message }) };
  const observed = timeline.add(effect, order === 'stack first' ? cause : undefined, effect.fingerprint, message);
  if (order === 'paused first') timeline.trace(observed, cause);
}

const ORDERS = ['stack first', 'paused first'];

test.each(ORDERS.flatMap((before) => ORDERS.map((during) => [before, during])))(
  'a periodic write is judged by its values, %s before the call and %s during it',
  (before, during) => {
    const effectsWith = (deleted) => {
      const timeline = new Timeline(() => []);
      send(timeline, before, INTERVAL, 'PUT', '/state', { deleted: false });
      const span = Object.assign(timeline.begin(), { tag: 'a' });
      send(timeline, during, INTERVAL, 'PUT', '/state', { deleted });
      return timeline.effectsOf(span).effects;
    };
    expect(effectsWith(true)).toMatchObject([{ changed: ['body.deleted'] }]);
    expect(effectsWith(false)).toEqual([]);
  },
);

test.each(ORDERS)('a POST to /ping is a write only if the call itself sends it, %s', (order) => {
  const timeline = new Timeline(() => []);
  const span = Object.assign(timeline.begin(), { tag: 'a' });
  for (const cause of [{ calls: ['a'] }, { calls: [] }, { ...INTERVAL, calls: ['a'] }])
    send(timeline, order, cause, 'POST', '/api/ping', {});
  expect(timeline.effectsOf(span).effects.map((effect) => effect.class)).toEqual(['write', 'heartbeat', 'heartbeat']);
});
