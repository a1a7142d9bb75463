import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { unwrapOutput } from '../../../src/model/calls.ts';
import { CALL_OUTCOMES } from '../../../src/model/records.ts';
import { judgeRecorded } from '../../../src/runtime/steps/judge.ts';
import { classifyOutcome, outcomeOf } from '../../../src/semantics/outcome.ts';
import { Redactor } from '../../../src/semantics/redact.ts';
import { jsonValue, SEEDED } from '../../support/properties.ts';

const POST = { kind: 'request', method: 'POST', url: 'http://shop.test/api', status: 200, write: true };
const wrap = (text) => ({ content: [{ type: 'text', text }] });
/** As the release stored it: without an outcome. */
const stored = (output, rest = {}) => ({
  toolName: 'book',
  input: { id: 'T1' },
  status: 'completed',
  output,
  value: unwrapOutput(output),
  error: null,
  effects: [],
  ...rest,
});
const ofWrite = (answer, rest = {}) => classifyOutcome(stored(answer, { effects: [POST], ...rest }));
const ofRead = (answer) => classifyOutcome(stored(answer, { toolName: 'job' }), true);

describe('an answer', () => {
  // The answer, its outcome from a write, and from a read.
  test.each([
    [{ ok: false }, 'refused', 'refused'],
    [{ success: false, id: 7 }, 'refused', 'refused'],
    [{ error: 'Sold out', id: 'T1' }, 'refused', 'refused'],
    [{ error: { code: 'E1' } }, 'refused', 'refused'],
    [{ errors: [{ message: 'No' }], data: null }, 'refused', 'refused'],
    [{ status: 'error', message: 'No' }, 'refused', 'refused'],
    [{ status: 'not_found', id: 'T1' }, 'refused', 'refused'],
    [{ statusCode: 404 }, 'refused', 'refused'],
    [{ found: false }, 'refused', 'refused'],
    [{ message: 'Product not found' }, 'refused', 'refused'],
    [{ ok: false, error: 'Unknown product' }, 'refused', 'refused'],
    [{ ok: false, error: 'unknown' }, 'refused', 'refused'],
    [{ ok: false, error: 'Payment processing failed' }, 'refused', 'refused'],
    [{ ok: false, error: 'It may have been deleted' }, 'refused', 'refused'],
    [{ ok: false, error: 'Please confirm your email first' }, 'refused', 'refused'],
    [{ ok: false, needsConfirmation: false }, 'refused', 'refused'],
    [{ content: [{ text: 'Error: no' }, { text: 'more' }] }, 'refused', 'refused'],
    ['Error: no seat', 'refused', 'refused'],
    ['❌ Invalid date', 'refused', 'refused'],
    ["Sorry, I couldn't do that", 'refused', 'refused'],
    ['Order 17 not found.', 'refused', 'refused'],
    ['Booking failed', 'refused', 'ok'],
    [{ status: 'rejected', reason: 'price' }, 'refused', 'ok'],
    [{ id: 'j1', status: 'failed', error: 'Out of memory' }, 'failed', 'ok'],
    [{ id: 'j1', name: 'deploy', status: 'error' }, 'refused', 'ok'],
    [{ status: 'needs_confirmation' }, 'needs_confirmation', 'needs_confirmation'],
    [{ ok: false, requiresConfirmation: true }, 'needs_confirmation', 'needs_confirmation'],
    [{ success: false, error: 'confirmation_required' }, 'needs_confirmation', 'needs_confirmation'],
    [{ id: 1, status: 'pending_approval' }, 'needs_confirmation', 'ok'],
    ['The order is prepared. The user must confirm it on the page.', 'needs_confirmation', 'ok'],
    [{ status: 'unknown', next: 'ask_status' }, 'unknown', 'ok'],
    [{ status: 'processing', next: 'wait' }, 'unknown', 'ok'],
    [{ ok: false, error: 'Timed out; it may have been booked' }, 'unknown', 'refused'],
    [{ job: { ok: false, status: 'failed', error: 'x' } }, 'ok', 'ok'],
    [[{ ok: false }], 'ok', 'ok'],
    [{ ok: true, error: null }, 'ok', 'ok'],
    [{ estimate: 3.14, error: 0.002 }, 'ok', 'ok'],
    [{ error: 404 }, 'refused', 'refused'],
    [{ error: '', errors: [] }, 'ok', 'ok'],
    [{ valid: false, errors: ['too short'] }, 'ok', 'ok'],
    [{ found: false, results: [] }, 'ok', 'ok'],
    [{ orderId: 1, status: 'pending' }, 'ok', 'ok'],
    [{ id: 3, message: 'Sorry, I am late' }, 'ok', 'ok'],
    [{ confirmationCode: 'AB1', confirmed: true }, 'ok', 'ok'],
    ['Added the task "deploy failed, retry"', 'ok', 'ok'],
    ['Deleted failed uploads', 'ok', 'ok'],
    ['A passport is required at the border.', 'ok', 'ok'],
    ['Your booking failed because the seat is taken', 'refused', 'ok'],
    [{ ok: true, status: 'declined' }, 'refused', 'ok'],
    ['Error rate: 2%', 'ok', 'ok'],
    ['Unknown Pleasures, by Joy Division', 'ok', 'ok'],
    ['Failed: 0, passed: 3', 'ok', 'ok'],
    ['Imported 9 rows, 0 failed', 'ok', 'ok'],
    ['No results for "tea"', 'ok', 'ok'],
    ['Booked. A confirmation is on its way.', 'ok', 'ok'],
    [null, 'ok', 'ok'],
  ])('%j', (answer, write, read) => {
    expect([ofWrite(answer), ofRead(answer)]).toEqual([write, read]);
  });

  test.each([
    ['hide', "You can't see me..."],
    ['talk', "I can't tell you that, stranger."],
    ['talk', 'Oops! You found the trap door.'],
    ['talk', 'Sorry, I am late'],
    ['book_seat', "You can't miss your seat: it is the red one."],
    ['book_seat', "Can't wait to see you!"],
    ['rate', "We couldn't be happier."],
    ['rate', "Your timing couldn't be better."],
    ['play', "Can't Stop, by Red Hot Chili Peppers"],
    ['play', 'Missing you already'],
    ['play', 'No such thing as a free lunch'],
    ['get_weather', 'Unfortunately, it will rain.'],
    ['search', 'Sorry, no results for tea'],
    ['get_fact', 'Penguins are not found in the Arctic.'],
    ['get_fact', 'Free will does not exist, she argues.'],
    ['get_fact', 'Its author is not known.'],
    ['get_article', 'Error handling in Rust'],
    ['get_article', 'Failure-prone parts'],
    ['get_article', `Something went wrong on the night of the launch. ${'And so on. '.repeat(80)}`],
    ['check_coupon', 'That coupon is not valid.'],
    ['import', 'Imported 9 rows, 2 not found'],
    ['mark', 'Marked the job as failed.'],
    ['save_draft', 'Saved as a draft, not sent.'],
    ['reject_claim', 'Claim 17 has been rejected.'],
    ['decline_invitation', 'The invitation was declined.'],
  ])('in prose that only looks like a refusal is ok: %s says %s', (toolName, text) => {
    expect(ofWrite(text, { toolName })).toBe('ok');
  });

  test.each([
    ['book_seat', "You can't book a training that has started."],
    ['book_seat', 'We cannot hold T1 for you.'],
    ['move', "You can't do that."],
    ['book_seat', 'Sorry, sold out.'],
    ['book_seat', 'Sorry, that seat belongs to someone else.'],
    ['book_seat', 'Oops! Something went wrong.'],
    ['book_seat', 'The seat could not be reserved.'],
    ['book_seat', 'The order was not placed.'],
    ['pay', 'The card was declined.'],
    ['get_order', "I couldn't find it."],
    ['get_order', 'Unable to reach the server'],
    ['get_order', 'Error fetching the order'],
    ['get_order', 'Missing required parameter id'],
    ['get_order', 'Missing order id'],
    ['get_order', 'Order T1 does not exist.'],
    ['get_order', 'Sorry, order not found'],
    ['get_order', `TypeError: x is undefined${'\n    at run (app.js:1:1)'.repeat(40)}`],
  ])('in prose is a refusal: %s says %s', (toolName, text) => {
    expect(ofWrite(text, { toolName })).toBe('refused');
  });

  test('that names the status which the caller asked for is ok', () => {
    expect(ofWrite({ id: 1, status: 'rejected' }, { toolName: 'reject_claim' })).toBe('ok');
    expect(ofWrite({ id: 1, status: 'failed' }, { input: { to: 'failed' } })).toBe('ok');
    expect(ofWrite({ id: 1, status: 'declined' }, { toolName: 'decide' })).toBe('refused');
    expect(ofWrite({ ok: false, status: 'rejected' }, { toolName: 'reject_claim' })).toBe('refused');
  });

  test.each([
    ['refused', 'refused'],
    ['failed', 'failed'],
    ['awaiting_user', 'needs_confirmation'],
    ['pending', 'unknown'],
    ['timed_out', 'unknown'],
  ])('with the status %s is %s', (status, outcome) => {
    expect(ofWrite(null, { status })).toBe(outcome);
  });

  test('means the same in a wrapper, and nothing once it is nested', () => {
    const speaking = fc.dictionary(fc.constantFrom('ok', 'error', 'status', 'message', 'id'), jsonValue);
    fc.assert(
      fc.property(fc.oneof(jsonValue, speaking), (answer) => {
        expect(CALL_OUTCOMES).toContain(ofWrite(answer));
        expect(ofWrite(wrap(JSON.stringify(answer)))).toBe(ofWrite(answer));
        expect([ofWrite({ item: answer }), ofWrite([answer])]).toEqual(['ok', 'ok']);
        expect(ofRead({ item: answer, ok: false })).toBe('refused');
      }),
      SEEDED,
    );
  });

  test('that was stored without an outcome gets one, and a stored one stands', () => {
    expect(outcomeOf(stored({ ok: false }))).toBe('refused');
    expect(outcomeOf(stored({ ok: false }, { outcome: 'ok' }))).toBe('ok');
  });
});

describe('a step', () => {
  const misses = (call, expected) =>
    judgeRecorded(
      expected,
      { call, defaultStatus: 'completed', subject: 'book' },
      { scope: {}, redactor: new Redactor() },
    );
  const refusal = { ok: false, code: 'sold_out', message: 'T1 is full', id: 'T1', items: [], currencyCode: 'EUR' };

  test.each([
    [{}, false],
    [{ status: 'completed' }, false],
    [{ status: { $not: 'refused' } }, false],
    [{ writes: 0 }, false],
    [{ value: { $type: 'object' } }, false],
    [{ value: { id: 'T1', items: [], currencyCode: 'EUR' } }, false],
    [{ value: { ok: { $type: 'boolean' }, message: { $type: 'string' } } }, false],
    [{ value: { message: { $contains: 'T1' } } }, false],
    [{ value: { $oneOf: [{ ok: true }, { id: 'T1' }] } }, false],
    [{ outcome: 'ok', value: { ok: false } }, false],
    [{ outcome: 'refused' }, true],
    [{ outcome: { $not: 'ok' } }, true],
    [{ status: { $oneOf: ['completed', 'refused'] } }, true],
    [{ value: { ok: false } }, true],
    [{ value: { code: 'sold_out' } }, true],
    [{ value: { message: { $pattern: 'full' } } }, true],
    [{ value: { $exact: refusal } }, true],
  ])('that expects %j of a refusal passes: %s', (expected, passes) => {
    for (const output of [refusal, wrap(JSON.stringify(refusal))]) {
      expect(misses(stored(output), expected).length === 0).toBe(passes);
    }
  });

  test('can pin a refusal in prose, inside its wrapper', () => {
    const call = stored(wrap('Error: no seat in T1'));
    expect(misses(call, { output: { content: [{ text: { $contains: 'no seat' } }] } })).toEqual([]);
    expect(misses(call, { output: { content: [{ type: 'text' }] } })).toMatchObject([{ code: 'webmcp_refused' }]);
  });

  test('that names an outcome need not name the status', () => {
    expect(misses(stored({ isError: true }, { status: 'refused' }), { outcome: 'refused' })).toEqual([]);
    expect(misses(stored(null, { status: 'failed' }), { outcome: 'refused' })).toHaveLength(1);
    expect(misses(stored(1, { outputErrors: ['no text'] }), { outcome: 'ok' })).toHaveLength(1);
  });

  test('says what to expect instead', () => {
    expect(misses(stored({ ok: false }), {})[0].message).toBe(
      'book refused: {"ok":false}.\nIts outcome is refused, expected ok. If that is right, expect outcome: refused.',
    );
    expect(misses(stored({ ok: false, needsConfirmation: true }), {})).toEqual([]);
  });
});
