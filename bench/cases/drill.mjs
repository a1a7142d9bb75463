// A whole drill of the example, against one one-shot invoke of the same tool.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const example = (name) => fileURLToPath(new URL(`../../examples/trainings/${name}`, import.meta.url));

export default async function bench({ compare, cli, tempDir }) {
  const server = spawn(process.execPath, [example('server.mjs')], {
    env: { ...process.env, PORT: '0', DATABASE_URL: '' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    const [line] = await Promise.race([once(server.stdout, 'data'), once(server, 'exit')]);
    const url = /http\S+/.exec(String(line))?.[0];
    if (!url) throw new Error('The example site did not start.');
    const options = { cwd: tempDir(), expect: 0 };
    const settings = [
      ['--params', '{"trainingId":"T1","requestId":"${key}"}'],
      ['--count-url', '/api/bookings/count'],
      ['--identity', 'bookingId'],
      ['--changed', '{"trainingId":"T2"}'],
      ['--other-account', example('accounts/demo-b.json')],
      ['--status-tool', 'get_booking_status'],
    ].flat();
    await compare({
      name: 'a whole drill of the example (9 scenarios)',
      ours: () => cli(['drill', url, 'book_seat', ...settings, '--fail-on-skip'], options),
      peer: {
        name: 'one one-shot invoke',
        run: () => cli(['invoke', url, 'book_seat', '--params', '{"trainingId":"T1"}'], options),
      },
      atMost: 10,
      rounds: 5,
    });
  } finally {
    server.kill();
  }
}
