import { expect, onTestFinished, test } from 'vitest';
import { Watcher } from '../../src/features/suite/watch.ts';
import { project } from '../support/project.ts';

test('only what people change calls for a run', async () => {
  const { dir, path, write } = project({
    'src/app.js': '',
    'node_modules/a/index.js': '',
    '.data/db': '',
    'out.xml': '',
  });
  const watcher = await Watcher.start(dir);
  onTestFinished(() => watcher.close());
  watcher.ignore([path('out.xml')]);
  const stop = new AbortController();
  const next = watcher.next(stop.signal);
  for (const name of ['node_modules/a/index.js', '.data/db', 'server.log', 'out.xml', 'src/app.js']) write(name, 'new');
  expect(await next).toEqual([path('src/app.js')]);
  stop.abort();
  expect(await watcher.next(stop.signal)).toBeUndefined();
});
