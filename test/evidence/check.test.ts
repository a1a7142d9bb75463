import { rmSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { site } from '../support/site.ts';
import { gitIn, node, PASS, repository } from './support.ts';

const FILE = 'evidence/latest/verification.json';
const GATES = [{ name: 'unit', run: PASS }];
const verdict = ({ code, errorCode }) => [code, errorCode];
const [HOLDS, STALE, DIRTY, FAILED] = [
  [0, 'ok'],
  [1, 'evidence_stale'],
  [1, 'evidence_dirty'],
  [1, 'evidence_failed'],
];

async function verified(config = GATES, files = {}) {
  const repo = repository(config, { 'app.js': 'one', ...files });
  await repo.verify();
  return repo;
}

describe('the commit', () => {
  test('committing the evidence does not spoil it; any other change does', async () => {
    const repo = await verified();
    repo.commit();
    repo.git('tag', '--annotate', '--message', 'One', 'v1');
    expect(verdict(await repo.check())).toEqual(HOLDS);

    repo.write('src/evidence/a.js', 'looks like evidence');
    repo.write('evidence.md', 'so does this');
    const next = repo.commit();
    const stale = await repo.check();
    expect(verdict(stale)).toEqual(STALE);
    expect(stale.error).toContain(`The evidence is for commit ${repo.first}, but HEAD is ${next}.`);
    expect(stale.error).toContain('evidence.md, src/evidence/a.js');
    expect(verdict(await repo.check(['--ref', 'v1']))).toEqual(HOLDS);
    expect(verdict(await repo.check(['--ref', 'v2']))).toEqual([2, 'unknown_ref']);
  });

  test('a shallow clone with other line endings needs no history', async () => {
    const repo = await verified([{ name: 'unit', run: 'echo fine' }], { '.gitignore': '*.log\nlogs\n' });
    repo.commit();
    const cloned = async () => {
      const clone = project();
      gitIn(clone.dir, 'clone', '--depth', '1', '-c', 'core.autocrlf=true', pathToFileURL(repo.dir).href, '.');
      expect(() => gitIn(clone.dir, 'cat-file', '-e', repo.first)).toThrow();
      return clone.json(['evidence', 'check']);
    };
    expect(verdict(await cloned())).toEqual(HOLDS);
    repo.write('app.js', 'two');
    const next = repo.commit();
    const stale = await cloned();
    expect(verdict(stale)).toEqual(STALE);
    expect(stale.error).toMatch(new RegExp(`${repo.first}.*${next}`));
  });

  test("a package's evidence goes stale when another package changes", async () => {
    const repo = repository([], { 'shop/webmcp-proof.config.json': { gates: GATES } });
    const inShop = { cwd: repo.path('shop') };
    expect((await repo.verify([], inShop)).data).toMatchObject({ folder: 'shop/evidence/', dirty: false });
    repo.commit();
    expect(verdict(await repo.check(['shop/evidence/latest']))).toEqual(HOLDS);
    repo.write('evidence/notes.md', 'not of the shop');
    repo.commit();
    expect(verdict(await repo.check([], inShop))).toEqual(STALE);
  });

  test('outside git, gates run and the evidence holds for nothing', async () => {
    const folder = project({ 'webmcp-proof.config.json': { gates: GATES } });
    expect(verdict(await folder.json(['evidence', 'check']))).toEqual([2, 'file_not_found']);
    const { code, data } = await folder.json(['verify']);
    expect([code, data.commit, data.dirty]).toEqual([0, null, true]);
    expect(verdict(await folder.json(['evidence', 'check']))).toEqual(STALE);
  });
});

describe('a dirty tree', () => {
  test.each([
    ['a new file', (repo) => repo.write('new.js', '') ?? repo.git('config', 'status.showUntrackedFiles', 'no')],
    ['a change', (repo) => repo.write('app.js', 'two')],
    [
      'a hidden change',
      (repo) => repo.write('app.js', 'two') ?? repo.git('update-index', '--assume-unchanged', 'app.js'),
    ],
  ])('%s before verify', async (_, change) => {
    const repo = repository(GATES, { 'app.js': 'one' });
    change(repo);
    expect((await repo.verify()).data).toMatchObject({ result: 'passed', dirty: true, dirtyBefore: true });
    expect(verdict(await repo.check(['--ref', 'HEAD']))).toEqual(DIRTY);
  });

  test('a gate changes a file, even if the next changes it back', async () => {
    const write = (name: string) => ({ name, run: node(`fs.writeFileSync('app.js', '${name}')`) });
    const repo = await verified([write('two'), write('one')]);
    expect(repo.evidence()).toMatchObject({
      dirty: true,
      dirtyBefore: false,
      dirtyAfter: true,
      dirtyFiles: ['app.js'],
    });
    expect(verdict(await repo.check())).toEqual(DIRTY);
  });

  test('a change since, unless a ref is asked about', async () => {
    const repo = await verified();
    repo.write('app.js', 'two');
    expect(verdict(await repo.check())).toEqual(DIRTY);
    expect(verdict(await repo.check(['--ref', 'HEAD']))).toEqual(HOLDS);
  });

  test('earlier evidence and ignored files are no dirt', async () => {
    const repo = await verified([{ name: 'build', run: node("fs.writeFileSync('out', '')") }], { '.gitignore': 'out' });
    repo.commit();
    repo.write('evidence/latest/mine.txt', 'kept');
    expect((await repo.verify()).data.dirty).toBe(false);
    expect(repo.read('evidence/latest/mine.txt')).toBe('kept');
  });
});

describe('the content', () => {
  test('failed evidence, and a level that is too low', async () => {
    const failed = await (await verified([{ name: 'unit', run: 'exit 1' }])).check();
    expect([...verdict(failed), failed.error]).toEqual([...FAILED, 'The gate "unit" failed. It exited with 1.']);
    const repo = await verified();
    expect(verdict(await repo.check(['--min-level', 'E2']))).toEqual(HOLDS);
    expect(verdict(await repo.check(['--min-level', 'E3']))).toEqual(FAILED);
    expect((await repo.check(['--min-level', 'E9'])).code).toBe(2);
  });

  test('an edited value is noticed; a new layout is not an edit', async () => {
    const repo = await verified();
    const evidence = repo.evidence();
    repo.write(FILE, `\ufeff${JSON.stringify(evidence, null, '\t').replaceAll('\n', '\r\n')}`);
    expect(verdict(await repo.check())).toEqual(HOLDS);
    repo.write(FILE, { ...evidence, evidenceLevel: 'E4' });
    const edited = await repo.check(['--min-level', 'E4']);
    expect([...verdict(edited), edited.data.objections[0].kind]).toEqual([...FAILED, 'edited']);
    expect(verdict(await repo.json(['evidence', 'export']))).toEqual(FAILED);
    repo.write(FILE, { ...evidence, commit: 'f'.repeat(40) });
    expect(verdict(await repo.check())).toEqual(STALE);
    repo.write(FILE, { ...evidence, formatVersion: 2 });
    expect((await repo.check()).error).toContain('newer webmcp-proof');
  });

  test('an edited or missing log is noticed', async () => {
    const repo = await verified();
    const log = 'evidence/latest/gates/01-unit/output.txt';
    repo.write(log, 'all well');
    expect((await repo.check()).error).toContain(`${log} was edited`);
    rmSync(repo.path(log));
    expect((await repo.check()).error).toContain(`${log} is missing`);
  });
});

describe("the site's version", () => {
  test('must be a commit that the evidence holds for', async () => {
    const repo = await verified();
    const withEvidence = repo.commit();
    const { url, routes } = await site({});
    const says = async (answer, ...more) => {
      routes['/version'] = answer;
      return verdict(await repo.check(['--site', `${url}version`, ...more]));
    };
    expect(await says(`1.4.0+${repo.first.slice(0, 8)}\n`)).toEqual(HOLDS);
    expect(await says({ build: { id: withEvidence } }, '--site-path', 'build.id')).toEqual(HOLDS);
    expect(await says({ commit: 'abcdef1' })).toEqual(STALE);
    expect(await says(`${repo.first}-dirty`)).toEqual(STALE);
    expect(await says('1.4.0')).toEqual(STALE);
    expect(await says('<!doctype html>')).toEqual([2, 'no_site_version']);
    expect(await says(undefined)).toEqual([3, 'site_unreachable']);
  });

  test('is recorded by verify, and compared with today', async () => {
    const { url, routes } = await site({ '/': 'build 41' });
    const repo = await verified({ gates: GATES, evidence: { site: { url } } });
    expect(verdict(await repo.check())).toEqual(HOLDS);
    routes['/'] = 'build 42';
    expect((await repo.check()).error).toContain('is at build 42');

    routes['/'] = 'abcdef1';
    await repo.verify();
    routes['/'] = repo.first;
    expect((await repo.check()).error).toContain('When the gates ran');
  });
});

test('the in-toto statement names the commit, and passes only for a clean tree', async () => {
  const repo = await verified();
  const { stdout } = await repo.run(['evidence', 'export']);
  expect(JSON.parse(stdout)).toMatchObject({
    _type: 'https://in-toto.io/Statement/v1',
    subject: [{ digest: { gitCommit: repo.first } }],
    predicateType: 'https://in-toto.io/attestation/test-result/v0.1',
    predicate: {
      result: 'PASSED',
      configuration: [{ name: 'webmcp-proof.config.json' }, { annotations: { evidenceLevel: 'E2' } }],
      passedTests: ['unit'],
      failedTests: [],
    },
  });
  repo.write('app.js', 'two');
  await repo.verify();
  await repo.run(['evidence', 'export', '-o', 'out/statement.json']);
  expect(JSON.parse(repo.read('out/statement.json')).predicate.result).toBe('FAILED');
});
