import { readdirSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { pruneRuns } from '../../../src/runtime/prune-runs.ts';
import { project } from '../../support/project.ts';

const HEADER = `${JSON.stringify({ formatVersion: 1, id: 'a', kind: 'test', plan: {} })}\n`;
const ENDED = `${HEADER}{"end":{}}\n`;
const id = (n) => `20260101T00000${n}-test-abcdef`;

test('the newest runs stay, as do running ones and files that are not ours', async () => {
  const { path, write } = project();
  const aged = (name, content, hours) => {
    write(name, content);
    const time = new Date(Date.now() - hours * 3_600_000);
    utimesSync(path(name), time, time);
  };
  aged('release.jsonl', ENDED, 99);
  aged(`${id(1)}.jsonl`, HEADER, 48);
  aged(`${id(2)}.jsonl`, ENDED, 3);
  aged(`${id(3)}.jsonl`, HEADER, 2);
  aged(`${id(4)}.jsonl`, ENDED, 1);
  for (const n of [2, 4]) write(`screenshots/${id(n)}-1.jpg`, '');
  write(`${id(5)}.jsonl`, ENDED);

  await pruneRuns(path(`${id(5)}.jsonl`), 2);
  expect(readdirSync(path('.'))).toEqual([...[3, 4, 5].map((n) => `${id(n)}.jsonl`), 'release.jsonl', 'screenshots']);
  expect(readdirSync(path('screenshots'))).toEqual([`${id(4)}-1.jpg`]);
});
