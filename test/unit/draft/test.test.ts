import { expect, test } from 'vitest';
import { draftTest } from '../../../src/draft/test/draft.ts';
import { Redactor } from '../../../src/semantics/redact.ts';

function called(
  name,
  input,
  value,
  { readOnly = true, properties = {}, status = 'completed', effects = [], ...rest } = {},
) {
  return {
    ...{ url: 'http://shop.test/', needsGoto: false, accepted: 0, others: [], ambiguous: false, spans: 0 },
    tool: { name, origin: 'http://shop.test', annotations: { readOnly }, inputSchema: { type: 'object', properties } },
    call: { toolName: name, input, value, status, effects, origin: 'http://shop.test' },
    ...rest,
  };
}
const draft = (moments, pins = true) => draftTest(moments, { redactor: new Redactor(), pins });
const WRITE = { kind: 'request', write: true };
const [TEXT, NUMBER] = [{ $type: 'string' }, { $type: 'number' }];

test('steady values are pinned, moving ones only typed, and the notes say which', () => {
  const value = { days: 3, trace: '9f8b1c2d7e', luck: 0.83921, turn: 1, when: '2031-05-01', token: 'abc' };
  const { steps, notes } = draft([called('get', {}, value, { others: [{ ...value, turn: 2 }] })]);
  expect(steps[0].expect.value).toEqual({ days: 3, trace: TEXT, luck: NUMBER, turn: NUMBER, when: TEXT, token: TEXT });
  expect(notes[0]).toBe('get: checks the value of days; only the type of trace, luck, turn, when, token.');
  expect(draft([called('get', {}, { days: 3 })], false).steps[0].expect.value).toEqual({ days: NUMBER });
});

test('a pattern keeps what stays, and only the type of what moves', () => {
  const moving = { seatsLeft: 9, due: '2030-01-01', opens: 'Monday', changed: '3 days ago', none: [] };
  const answer = (id) => ({ id, price: 3, items: [{ name: 'a' }], ...moving });
  expect(draft([called('get', {}, answer(1), { others: [answer(2)] })]).steps[0].expect.value).toEqual({
    ...{ id: NUMBER, price: 3, items: { $some: { name: 'a' } } },
    ...{ seatsLeft: NUMBER, due: TEXT, opens: TEXT, changed: TEXT, none: { $type: 'array' } },
  });
});

test('after a write, numbers and new ids are not pinned, but what was sent is', () => {
  const { steps } = draft([
    called(
      'add',
      { amount: 250 },
      { id: 'ab', amount: 250, rank: 40, state: 'open' },
      { readOnly: false, effects: [WRITE] },
    ),
    called('list', {}, [{ id: 'ab', rank: 40 }]),
  ]);
  expect(steps[0].expect.value).toEqual({ id: TEXT, amount: 250, rank: NUMBER, state: 'open' });
  expect(steps[1].expect.value).toEqual({ $some: { id: '${add.id}', rank: NUMBER } });
});

test('a tool that lacks the read-only hint but writes nothing has its numbers checked', () => {
  const { steps } = draft([called('get', {}, { days: 3, id: 'ab' }, { readOnly: false })]);
  expect(steps[0].expect.value).toEqual({ days: 3, id: TEXT });
});

test('prose keeps its first words, and a call that leads on names its page and the new tools', () => {
  const went = (url) => ({ kind: 'navigation', target: 'page', url });
  const effects = [went('http://shop.test/cart?x=1'), { kind: 'catalog', added: ['pay', 'drop_42'], removed: [] }];
  const { steps } = draft([
    called('add', {}, 'Booked for Monday at 19:00', { effects }),
    called('pay', {}, 'Your order is on its way: 9f8b1c2d7e', { effects: [went('http://shop.test/orders/7')] }),
  ]);
  expect(steps.map((step) => step.expect)).toEqual([
    {
      value: { $contains: 'Booked for' },
      writes: 0,
      page: { url: { $contains: '/cart' } },
      tools: { present: ['pay'] },
    },
    { value: { $contains: 'Your order is on' }, writes: 0 },
  ]);
});

test('a value from an earlier result becomes a reference; an echo or a coincidence does not', () => {
  const { steps } = draft([
    called(
      'find',
      { words: 'green tea' },
      { words: 'green tea', size: 'large', stock: 40, items: [{ id: 2 }], token: 'sesame-1' },
    ),
    called('use', { words: 'green tea', cup: 'large', amount: 40, quantity: 2, itemId: 2, token: 'sesame-1' }, 'ok', {
      properties: { cup: { enum: ['small', 'large'] } },
    }),
  ]);
  expect(steps[0].as).toBe('find');
  expect(steps[1]).not.toHaveProperty('as');
  expect(steps[1].input).toEqual({
    words: 'green tea',
    cup: 'large',
    amount: 40,
    quantity: 2,
    itemId: '${find.items[0].id}',
    token: '${find.token}',
  });
});

test('a retry keeps its key, and another request gets another', () => {
  const book = (requestId) => called('book', { requestId }, 'ok', { readOnly: false });
  const { steps } = draft([book('first'), book('first'), book('second')]);
  expect(steps.map(({ input }) => input.requestId)).toEqual(['${key}', '${key}', '${key}-2']);
});

test('what a test cannot repeat or should not bless is said', () => {
  const { steps, notes } = draft([
    called('make', {}, 'Made order A-77'),
    called('get', { order: 'A-77' }, null, { status: 'failed', properties: { order: { type: 'number' } } }),
    called('form', {}, 'done', { waited: { writes: 0 } }),
  ]);
  expect(steps[1]).toMatchObject({ validate: false, expect: { status: 'failed' } });
  expect(steps[2]).toEqual({ call: 'form', expect: { status: 'awaiting_user', writes: 0 } });
  expect(notes.join('\n')).toMatch(
    /was inside a text of make[\s\S]*ended as failed[\s\S]*finished outside the live view/,
  );
});
