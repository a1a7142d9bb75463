import { describe, expect, test } from 'vitest';
import { contentPattern } from '../../../src/draft/content/pattern.ts';
import { extractionOf } from '../../../src/draft/suite/locate.ts';
import { expectedRequests } from '../../../src/draft/suite/requests.ts';
import { withRelativeDates } from '../../../src/draft/suite/steps.ts';
import { matches, patternProblems, resolvePattern } from '../../../src/model/match.ts';
import { relativeDate } from '../../../src/model/relative-dates.ts';
import { Redactor } from '../../../src/semantics/redact.ts';

const context = (more = {}) => ({
  ...{ redactor: new Redactor(), ids: new Set(), references: new Map(), sent: [] },
  ...{ datesVaried: false, isLive: false, budget: 4000, ...more },
});
const day = (offset) => relativeDate(`today+${offset}`);
const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
const UUID = ['3f2b8c1e-9d4a-4c6b-8e7f-1a2b3c4d5e6f', 'a0b1c2d3-e4f5-4a6b-9c8d-7e6f5a4b3c2d'];
const teas = (count) =>
  Array.from({ length: count }, (_, at) => ({ name: `Tea no. ${at}`, price: at + 1, note: 'Fine. '.repeat(30) }));
const LONG = teas(9)
  .map(({ name, price }) => `${name}, ${price} euros`)
  .join('\n');

/** What was recorded in each run, what must still pass later, and what must fail. */
const CASES = {
  'a long text': [[LONG], [], ['Error: the catalogue is down', LONG.replace('5 euros', '6 euros')]],
  'a text past the limit': [[`Start ${'word '.repeat(900)}end`], [], ['Start end', `Start ${'word '.repeat(900)}`]],
  'counts and totals': [[{ total: 7, count: 2 }], [], [{ total: 8, count: 2 }]],
  'an object keyed by far dates': [[{ '2099-03-04': ['morning'] }], [], [{}, { '2099-03-04': [] }]],
  'a calendar': [
    [{ [day(1)]: ['09:00', '10:00'], [day(2)]: ['14:00'] }],
    [{ [day(9)]: ['11:00'] }],
    [{}, { [day(1)]: [] }, { [day(1)]: [null] }],
  ],
  'an object keyed by ids': [
    [{ [UUID[0]]: { name: 'Tea' } }],
    [{ [UUID[1]]: { name: 'Tea' } }],
    [{}, { [UUID[0]]: { name: 'Mate' } }],
  ],
  'ids that a restart renews': [
    [[{ id: 'abcxyz', name: 'Tea', url: `/teas/${UUID[0]}` }]],
    [[{ id: 'k3', name: 'Tea', url: `/teas/${UUID[1]}` }]],
    [[], [{ name: 'Tea', url: `/teas/${UUID[0]}` }], [{ id: 'k3', name: 'Tea', url: '/' }]],
  ],
  "the server's clock in a sentence": [
    [`Order #4821 of 3 teas arrives on Friday, ${day(3)}, by 17:42.`],
    [`Order #77 of 3 teas arrives on Monday, ${day(40)}, by 9:05.`],
    [`Order #4821 of 4 teas arrives on Friday, ${day(3)}, by 17:42.`],
  ],
  'a written date': [['Due Mon, January 4 at noon'], ['Due Tue, March 16 at noon'], ['Due Mon, January 4 at night']],
  'opening hours': [['Open 09:00 to 17:30'], [], ['Open 10:00 to 17:30']],
  'the time zone and a port': [
    [{ zone: ZONE, hours: 24, url: 'http://127.0.0.1:41234/help' }],
    [{ zone: 'Asia/Tokyo', hours: 24, url: 'http://127.0.0.1:5/help' }],
    [{ zone: ZONE, hours: 12, url: 'http://127.0.0.1:41234/help' }],
  ],
  'a number that differs': [
    ['You are visitor 5 of the shop', 'You are visitor 6 of the shop'],
    ['You are visitor 1,204 of the shop'],
    ['You are visitor NaN of the shop'],
  ],
  'unrelated texts': [['The cat sat.', 'The dog ran away.'], ['Anything'], ['', 3]],
  'a field that moved in one element': [
    [
      [
        { name: 'A tea', free: true },
        { name: 'B tea', free: true },
      ],
      [
        { name: 'A tea', free: false },
        { name: 'B tea', free: true },
      ],
    ],
    [
      [
        { name: 'A tea', free: true },
        { name: 'B tea', free: false },
      ],
    ],
    [
      [
        { name: 'B tea', free: true },
        { name: 'A tea', free: true },
      ],
    ],
  ],
  'a shuffled list': [
    [
      ['a', 'b', 'c'],
      ['c', 'a', 'b'],
    ],
    [['b', 'c', 'a']],
    [['a'], [1, 2, 3]],
  ],
  'a list past the budget': [[teas(30)], [], [teas(29), teas(30).with(29, teas(1)[0])]],
  'a very long list': [[teas(300)], [], [teas(299), teas(300).map((tea) => ({ ...tea, price: 0 }))]],
  'operators and references as data': [
    [{ text: '${env.HOME}', price: '$5 (net)', $gt: 1, at: day(1) }],
    [],
    [{ text: '/root', price: '$5 (net)', at: day(1) }],
  ],
};

test.each(Object.entries(CASES))('%s', (_, [runs, later, broken]) => {
  const written = contentPattern(runs, context());
  expect(patternProblems(written)).toEqual([]);
  const pattern = resolvePattern(written, {});
  for (const value of [...runs, ...later]) expect(matches(value, pattern), JSON.stringify(written)).toBe(true);
  for (const value of broken) expect(matches(value, pattern), JSON.stringify(value)).toBe(false);
});

test('secrets stay out of a pattern, and on a live site so do personal details', () => {
  const redactor = new Redactor(['sesame-1234']);
  redactor.addSecret('sesame-1234');
  const answer = {
    accessToken: 'abcdef',
    note: 'Use sesame-1234 here',
    'sesame-1234': 1,
    email: 'ada@shop.test',
    plan: 'pro',
  };
  const written = JSON.stringify(contentPattern([answer], context({ redactor, isLive: true })));
  expect(written).not.toMatch(/abcdef|sesame|ada@/);
  expect(written).toContain('"plan":"pro"');
});

test('a request is expected by its route and body, with ids as references', () => {
  const write = (id, nonce) => [
    {
      ...{ kind: 'request', method: 'POST', url: `http://127.0.0.1:1/api/carts/${id}/items?size=2&t=${nonce}` },
      body: JSON.stringify({ cartId: id, quantity: 3, sentAt: nonce }),
    },
  ];
  const references = new Map([['${cart.id}', UUID]]);
  expect(expectedRequests([write(UUID[0], 5), write(UUID[1], 6)], context({ references }))).toEqual({
    requests: {
      'POST /api/carts/${cart.id}/items?size=2&t=**': {
        count: 1,
        body: { cartId: '${cart.id}', quantity: 3, sentAt: { $type: 'number' } },
      },
    },
  });
});

describe('input that must last', () => {
  test('future dates keep their weekday and their order; past and far ones do not move with the week', () => {
    const now = new Date();
    const written = withRelativeDates({ from: day(1), to: `${day(9)}T10:00`, on: day(0), born: '1990-01-31' }, now);
    expect(written).toMatchObject({ on: '${today}', born: '1990-01-31' });
    for (let later = 0; later < 7; later++) {
      const then = new Date(now.getFullYear(), now.getMonth(), now.getDate() + later);
      const [from, to] = [written.from, written.to].map(
        (text) => new Date(relativeDate(/\{(.*)\}/.exec(text)[1], then)),
      );
      expect([from.getUTCDay(), (to - from) / 86_400_000]).toEqual([new Date(day(1)).getUTCDay(), 8]);
      expect(from > new Date(relativeDate('today', then))).toBe(true);
    }
  });

  test.each([
    ['Booked 2 seats as BK-X7Q2. Thanks!', 'BK-X7Q2', 'Booked 3 seats as BK-ZZ9. Thanks!', 'BK-ZZ9'],
    ['Added "Tea" (id: 1712345)', '1712345', 'Added "Tea" (id: 8)', '8'],
    ['a9 - Tea', 'a9', 'b77 - Tea', 'b77'],
    ['/tickets/t-1?tab=2', 't-1', '/tickets/u-22?tab=2', 'u-22'],
  ])('an id is found again in %s', (text, id, later, laterId) => {
    expect(new RegExp(extractionOf(text, id)).exec(later)[1]).toBe(laterId);
  });
});
