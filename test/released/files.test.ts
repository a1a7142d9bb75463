// Files that people wrote or saved with the release keep their meaning.
import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CLI } from '../support/project.ts';
import { expectReleasedJson, releasedProject } from './support.ts';

const pairs = (list, key: string) => list.map((item) => [item.name, item[key]]);

describe('suites', () => {
  test("the suite passes, on the server that the config starts, with the config's login", async () => {
    const { run } = await releasedProject();
    const { tests } = expectReleasedJson('test', await run(['test', '--json', '--mutate']));
    expect(tests.map(({ status }) => status)).toEqual(['passed', 'passed', 'passed', 'passed', 'skipped']);
  });

  test('a wrong expectation fails', async () => {
    const { summary } = await (await releasedProject()).pinned('test-failed', 'test failing.yaml');
    expect(summary).toMatchObject({ passed: 1, failed: 1, skipped: 1 });
  });
});

test("check follows the config's settings", async () => {
  const { pinned, shop } = await releasedProject();
  const { notTested } = await pinned('check', 'check');
  expect(notTested.map(({ tool }) => tool)).toContain('hang');
  expect(shop.writes).toEqual([]);
});

describe('drill settings', () => {
  test('every scenario passes on a safe shop', async () => {
    const { scenarios } = await (await releasedProject()).pinned('drill', 'drill / --settings drill.yaml');
    const names =
      'baseline lost-response lost-request gateway-error slow-response concurrent reload changed-input other-account';
    expect(pairs(scenarios, 'verdict')).toEqual(
      expect.arrayContaining(names.split(' ').map((name) => [name, 'passed'])),
    );
  });

  test('a shop that ignores keys fails', async () => {
    const { pinned, shop } = await releasedProject();
    shop.mode = 'forgetful';
    await pinned('drill-failed', 'drill / --settings drill.yaml --scenarios lost-response');
  });
});

describe('evals', () => {
  test('in a browser, and replayed without a model', async () => {
    const { pinned, model, shop } = await releasedProject();
    const { cases } = await pinned('eval-browser', `eval shop.evals.yaml ${model}`);
    expect(cases.slice(0, 2).map(({ passed }) => passed)).toEqual([1, 1]);
    await pinned('test-replay', 'test shop.evals.yaml');
    expect(shop.orders).toHaveLength(2);
  });

  test("in webmcp-evals' format, with a schema file or a contract", async () => {
    const { pinned, model } = await releasedProject();
    for (const tools of ['schema.json', 'tools.contract.json']) {
      const { cases } = await pinned('eval-local', `eval local -e evals.json -t ${tools} ${model}`);
      expect(cases.map(({ trials }) => trials[0].verdict)).toEqual(['passed', 'failed', 'error']);
    }
  });

  test('an old run is regraded, resumed and compared with', async () => {
    const { pinned, model, copy, read } = await releasedProject();
    copy('runs');
    await pinned('eval-regrade', 'eval shop.evals.yaml --regrade runs/eval-browser.jsonl');
    const line = `eval evals.json --tools schema.json --runs 2 ${model}`;
    await pinned('eval-baseline', `${line} --baseline runs/eval-local.jsonl`);
    const { cases } = await pinned('eval-resume', `${line} --resume runs/eval-local.jsonl`);
    const stored = read('runs/eval-local.jsonl').trim().split('\n');
    const { result } = stored
      .map((each) => JSON.parse(each))
      .find(({ result }) => result?.case === 'searches' && result.run === 1);
    expect(cases[0].trials[0]).toMatchObject(result);
  });
});

describe('contracts', () => {
  test.each(['yaml', 'json'])('the %s contract shows no change on the same site', async (ending) => {
    const { pinned } = await releasedProject();
    expect((await pinned('contract-diff', `contract diff tools.contract.${ending}`)).changes).toEqual([]);
  });

  test('a contract saved today equals the old one, and changes keep their levels', async () => {
    const { pinned, read, write } = await releasedProject();
    await pinned('contract-save', 'contract save --pages pages.yaml -o new.yaml');
    expect((await pinned('contract-diff-files', 'contract diff tools.contract.yaml new.yaml')).changes).toEqual([]);
    await pinned('contract-types', 'contract types tools.contract.json -o tools.d.ts');
    expect(read('tools.d.ts')).toMatch(/get_price: \{[^}]*productId: string/);

    const old = read('tools.contract.json');
    write('review.json', old.replace('Finds products', 'Lists products'));
    await pinned('contract-review', 'contract diff tools.contract.json review.json');
    write('breaking.json', old.replaceAll('"orderId"', '"order"').replace('"whoami"', '"me"'));
    await pinned('contract-breaking', 'contract diff tools.contract.json breaking.json');
  });
});

test("verify runs the config's gates", async () => {
  const { run, write, path } = await releasedProject();
  write('node_modules/.bin/webmcp-proof', `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"`);
  chmodSync(path('node_modules/.bin/webmcp-proof'), 0o755);
  expectReleasedJson('verify', await run(['verify', '--json']));
});
