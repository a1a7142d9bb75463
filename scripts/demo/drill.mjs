// The double booking, caught and then cured.
const SETTINGS = [
  ['--params', '{"trainingId":"T1","requestId":"${key}"}'],
  ['--count-url', '/api/bookings/count'],
  ['--identity', 'bookingId'],
].flat();
const MORE = [
  ['--changed', '{"trainingId":"T2"}'],
  ['--other-account', 'accounts/demo-b.json'],
  ['--status-tool', 'get_booking_status'],
].flat();

export default async function demo({ say, cli, startExample }) {
  const site = await startExample({ PROTECTION: 'off' });
  try {
    say('A booking is stored, the reply is lost, and the agent tries again. This server ignores request keys.');
    await cli(['drill', site.url, 'book_seat', ...SETTINGS, '--scenarios', 'lost-response'], { expect: 1 });

    say('The same site with webmcp-proof/idempotency switched on, under every scenario.');
    await fetch(new URL('/api/demo', site.url), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ protection: true }),
    });
    await cli(['drill', site.url, 'book_seat', ...SETTINGS, ...MORE], { expect: 0 });
  } finally {
    await site.stop();
  }
}
