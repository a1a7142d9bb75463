import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { installed } from '../playwright/support.ts';
import { ROOT } from '../support/project.ts';
import { html } from '../support/site.ts';

const action = parse(readFileSync(join(ROOT, 'action.yml'), 'utf8'));

/** Runs the action's step as a runner would: by bash, with its inputs filled into its environment. */
function runAction(made, inputs) {
  const [{ run, env }] = action.runs.steps;
  const filled = Object.entries(env).map(([variable, expression]) => {
    const [, name] = /^\$\{\{ inputs\.([\w-]+) \}\}$/.exec(expression);
    return [variable, inputs[name] ?? action.inputs[name].default];
  });
  const runner = {
    GITHUB_ACTION_PATH: ROOT,
    GITHUB_OUTPUT: made.path('output'),
    GITHUB_STEP_SUMMARY: made.path('summary'),
  };
  return made.program('bash', ['-eo', 'pipefail', '-c', run], { ...runner, ...Object.fromEntries(filled) });
}

test('shards run, merge, and fail with an annotation, while inputs and page text stay text', async () => {
  const name = 'a b;$(touch planted)`touch planted`.webmcp.json';
  const asks = (days) => ({ name: `takes ${days}`, steps: [{ call: 'days', expect: { output: days } }] });
  const made = installed({
    'page.html': html(`tool('days', () => 3)`),
    [name]: { url: './page.html', tests: [asks(3), asks(5)] },
  });
  const shards = await Promise.all(
    ['1/2', '2/2'].map((shard) => runAction(made, { args: name, shard, annotations: 'false' })),
  );
  expect(shards.map(({ code }) => code)).toEqual([0, 1]);
  expect(shards[1].output).not.toContain('::error');

  const { code, output } = await runAction(made, {
    command: 'report',
    args: '.webmcp-proof/runs\n--reporter=html=report.html\n',
  });
  expect(code).toBe(1);
  expect(output).toMatch(/^::stop-commands::(\S+)\n.*expected 5.*\n::\1::\n::error file=a b;.*title=takes 5::/s);
  expect(made.read('summary')).toContain('takes 5');
  expect(made.read('report.html')).toContain('takes 3');
  expect(made.read('output')).toMatch(/exit-code=1\n$/);
  expect(existsSync(made.path('planted'))).toBe(false);
});

test.each([{ command: '' }, { command: '--help' }, { annotations: 'yes' }])('%o is refused', async (inputs) => {
  expect(await runAction(installed({}), inputs)).toEqual({
    code: 2,
    output: expect.stringMatching(/^::error::The input/),
  });
});
