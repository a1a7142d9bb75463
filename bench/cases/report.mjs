// How long the HTML report of a large eval takes to open, against that of a small one.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const CASES = 50;
const TOOLS = Array.from({ length: 8 }, (_, at) => `tool_number_${at}`);
const TOKENS = { input: 800, output: 30 };

/** Two calls and an answer, about 3 KB. One trial in twenty fails. */
function trial(at) {
  const value = { items: Array.from({ length: 4 }, (_, id) => ({ id: `T${at}-${id}`, title: 'Accessible forms' })) };
  const effects = [{ kind: 'request', atMs: 3, method: 'GET', url: `http://shop.test/api/${at}`, status: 200 }];
  const call = { toolName: TOOLS[0], input: { at }, status: 'completed', output: value, value, error: null, effects };
  const step = (calls, text = '') => ({ turn: 0, toolsVisible: TOOLS, text, calls, tokens: TOKENS, durationMs: 9 });
  const miss = { verdict: 'failed', failure: 'wrong_tool', failedStep: 1, reason: 'It called another tool.' };
  return {
    case: `case ${at % CASES}`,
    model: 'openai:m',
    run: Math.floor(at / CASES) + 1,
    ...(at % 21 === 0 ? miss : { verdict: 'passed' }),
    steps: [step([call]), step([call]), step([], 'There are four trainings on that topic. '.repeat(5))],
    durationMs: 30,
    tokens: TOKENS,
  };
}

function runFile(trials) {
  const location = { file: 'evals.yaml', line: 1, column: 1, length: 1, excerpt: [] };
  const plan = {
    mode: 'browser',
    file: 'evals.yaml',
    models: [{ name: 'openai:m' }],
    cases: Array.from({ length: CASES }, (_, at) => ({ name: `case ${at}`, prompt: 'Find one.', location })),
    runs: trials / CASES,
    gate: { minPassRate: 0, earlyStop: false },
  };
  const startedAt = new Date().toISOString();
  const header = { formatVersion: 1, kind: 'eval', id: `run-${trials}`, startedAt, command: ['eval'], plan };
  const results = Array.from({ length: trials }, (_, at) => ({ result: trial(at) }));
  return [header, ...results, { end: { endedAt: startedAt } }].map((line) => `${JSON.stringify(line)}\n`).join('');
}

export default async function report({ compare, cli, tempDir }) {
  const dir = tempDir();
  const args = ['--host-resolver-rules=MAP * ~NOTFOUND'];
  const browser = await chromium.launch({ executablePath: process.env.WEBMCP_PROOF_BROWSER, args });
  const opener = async (trials) => {
    writeFileSync(join(dir, `${trials}.jsonl`), runFile(trials));
    await cli(['report', `${trials}.jsonl`, '-o', `${trials}.html`], { cwd: dir });
    return async () => {
      const page = await browser.newPage();
      await page.goto(pathToFileURL(join(dir, `${trials}.html`)).href);
      // After a frame has been drawn.
      const cells = await page.evaluate(async () => {
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        return document.querySelectorAll('.cell').length;
      });
      await page.close();
      if (cells !== trials) throw new Error(`The report shows ${cells} of ${trials} trials.`);
    };
  };
  try {
    const row = {
      name: 'Opening the report of 5,000 trials',
      ours: await opener(5_000),
      peer: { name: 'that of 50 trials', run: await opener(50) },
      atMost: 5,
    };
    await compare({ table: 'features', rounds: 5, rows: [row] });
  } finally {
    await browser.close();
  }
}
