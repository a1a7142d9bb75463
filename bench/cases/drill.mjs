// A whole drill of the example, against one one-shot invoke of the same tool.
import { join } from 'node:path';
import { EXAMPLE } from '../../scripts/support/run.mjs';

export default async function bench({ compare, cli, startExample }) {
  const { url, stop } = await startExample();
  try {
    const settings = [
      ['--params', '{"trainingId":"T1","requestId":"${key}"}'],
      ['--count-url', '/api/bookings/count'],
      ['--identity', 'bookingId'],
      ['--changed', '{"trainingId":"T2"}'],
      ['--other-account', join(EXAMPLE, 'accounts/demo-b.json')],
      ['--status-tool', 'get_booking_status'],
    ].flat();
    const row = {
      name: 'A whole drill of the example',
      ours: () => cli(['drill', url, 'book_seat', ...settings, '--fail-on-skip']),
      peer: {
        name: 'one one-shot `invoke`',
        run: () => cli(['invoke', url, 'book_seat', '--params', '{"trainingId":"T1"}']),
      },
      atMost: 10,
    };
    await compare({ table: 'features', rounds: 3, rows: [row] });
  } finally {
    stop();
  }
}
