import { prepareEval } from '../../src/features/eval/run.ts';
import { evalData } from '../../src/features/eval/view/data.ts';
import { runProblem } from '../../src/model/run-verdict.ts';
import { openRun } from '../../src/report/views.ts';
import { executeRun } from '../../src/runtime/execute.ts';
import { Harness } from '../../src/runtime/harness.ts';
import { loadSettings } from '../../src/runtime/settings.ts';
import { project } from '../support/project.ts';
import { modelServer } from './model-server.ts';

const object = (properties, required = []) => ({ type: 'object', properties, required });
const READS = { readOnlyHint: true };

export const TOOLS = [
  { name: 'search', description: 'Finds', inputSchema: object({ topic: { type: 'string' } }), annotations: READS },
  { name: 'details', description: 'Tells', inputSchema: object({ id: { type: 'string' } }), annotations: READS },
  { name: 'book', description: 'Books', inputSchema: object({ id: { type: 'string' } }, ['id']) },
];

/**
 * Runs an eval in this process, against a scripted model. With `url` it is in browser mode, and `browser` gives the
 * harness whose browser it borrows.
 */
export async function evaluate(
  cases,
  script,
  { tools = TOOLS, wire, endpoint = (baseUrl) => baseUrl, url, browser, config = {}, overrides, ...choices } = {},
) {
  const folder = project({ 'evals.json': cases, 'tools.json': { tools }, 'config.json': config });
  const model = await modelServer(script, wire);
  const harness = new Harness(await loadSettings({ config: folder.path('config.json'), url, ...overrides }));
  if (browser) harness.browser = async () => (await browser()).browser();
  const asked = {
    evals: folder.path('evals.json'),
    tools: url ? undefined : folder.path('tools.json'),
    model: ['openai-compatible:m'],
    baseUrl: endpoint(model.baseUrl),
    retries: 0,
    ...choices,
  };
  const run = await prepareEval(harness, asked)
    .then((prepared) => executeRun(harness, prepared))
    .finally(() => harness.close())
    .then(openRun);
  const data = evalData(run);
  const problem = runProblem(run);
  const [first] = data.cases;
  return {
    ...data,
    run,
    problem,
    exit: problem?.exitCode ?? 0,
    first,
    trial: first.trials[0],
    requests: model.requests,
    refusals: model.refusals,
  };
}
