import { expect, onTestFinished, test, vi } from 'vitest';
import { Log } from '../../../src/inspector/log.ts';

test('a burst of catalog changes is one row, and a restless page pushes no call out of the log', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const log = new Log();
  const [a, b, c] = ['a', 'b', 'c'].map((name) => ({ name }));
  log.recordCall(
    { invocationId: '1', toolName: 'a', status: 'completed', value: 1, error: null, effects: [] },
    [a],
    '',
  );
  log.recordCatalog([a], [], '');
  log.recordCatalog([], [b], '');
  vi.advanceTimersByTime(5_000);
  log.recordCatalog([b], [b, c], '');
  expect(log.entries.slice(1).map(({ row }) => row.text)).toEqual(['added b; removed a', 'added c']);

  for (let count = 0; count < 2_100; count++) log.add({ type: 'navigation', url: `#${count}` }, { url: '' });
  expect([log.entries.length, log.entries[0].row.type, log.entries.at(-1).row.url]).toEqual([2_000, 'call', '#2099']);
});
