import { expect, test } from 'vitest';
import { node, PASS, repository } from './support.ts';

const gates = [{ name: 'unit', run: PASS }];
const THEIRS = '{"checkedBy":"another tool"}';

test.each(['verification.json', 'report.html', 'gates/notes.txt'])("another tool's %s is left alone", async (name) => {
  const repo = repository(gates, { [`evidence/latest/${name}`]: THEIRS });
  const { code, errorCode, error, stderr } = await repo.verify();
  expect([code, errorCode, error]).toEqual([2, 'foreign_evidence', expect.stringContaining('evidence.folder')]);
  expect(stderr).not.toContain('▶');
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('so is evidence that a gate writes', async () => {
  const repo = repository([{ name: 'own', run: node("fs.writeFileSync('evidence/latest/verification.json', '{}')") }]);
  expect((await repo.verify()).errorCode).toBe('foreign_evidence');
  expect(repo.evidence()).toEqual({});
});

test('evidence.folder moves the evidence, and only that folder is exempt from staleness', async () => {
  const repo = repository(
    { gates, evidence: { folder: './docs/proof/' } },
    { 'evidence/latest/verification.json': THEIRS },
  );
  expect((await repo.verify()).code).toBe(0);
  expect((await repo.verify()).data).toMatchObject({ dirty: false, folder: 'docs/proof/' });
  expect(repo.read('evidence/latest/verification.json')).toBe(THEIRS);
  repo.commit();
  expect((await repo.check()).code).toBe(0);
  repo.git('rm', '--quiet', 'evidence/latest/verification.json');
  repo.commit();
  expect((await repo.check()).errorCode).toBe('evidence_stale');
});

test.each([
  ['src', 'holds app.js'],
  ['.', 'inside the project'],
  ['a/../../b', 'inside the project'],
])('the folder %s, which would exempt code, is refused', async (folder, message) => {
  const { code, error } = await repository({ gates, evidence: { folder } }, { 'src/app.js': '' }).verify();
  expect([code, error]).toEqual([2, expect.stringContaining(message)]);
});
