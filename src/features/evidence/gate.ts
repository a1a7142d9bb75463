import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { GateConfig } from '../../config/project/evidence.ts';
import type { OpenRun, ViewedRun } from '../../model/view.ts';
import { RUN_DIR_VARIABLE } from '../../runtime/run-file.ts';
import { planServers, startServer } from '../../runtime/servers.ts';
import type { Settings } from '../../runtime/settings.ts';
import { asProofError, EXIT, type ProofError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { listOf, printable, truncate } from '../../util/text.ts';
import { evidencePath } from './files.ts';
import type { GateRecord } from './format.ts';
import { argumentsOf, INTERRUPTED, type ProcessExit, runProcess } from './gate-process.ts';
import { collectRuns, screenshotsIn, testsOfRun, watchJunit } from './gate-results.ts';
import { type GateVerdict, gateVerdict, withoutRetried } from './gate-verdict.ts';
import type { TestOutcome } from './junit.ts';
import type { Stage } from './stage.ts';
import { countTests, distinctTests } from './tests.ts';

/** A gate, and what we saw of it so far. It is complete at every moment, so that it can be written out at any. */
export interface Gate {
  config: GateConfig;
  record: GateRecord;
  runs: ViewedRun[];
  tests: TestOutcome[];
}

export interface GateOptions {
  settings: Settings;
  /** What gates get on top of our own environment. */
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  failOnSkip: boolean;
  openRun: OpenRun;
  /** Gets the gates' output, safe and without secrets. */
  echo(text: string): void;
}

/** What the gates of one pass share. `dir` is the project's folder, or its copy in a clean checkout. */
export type GateContext = GateOptions & { dir: string; stage: Stage };

const TAIL_CHARS = 8 * 1024;

export function plannedGate(config: GateConfig): Gate {
  const record: GateRecord = {
    name: config.name,
    command: config.run,
    args: argumentsOf(config.run),
    static: config.static ?? false,
    startedAt: null,
    endedAt: null,
    exitCode: null,
    status: 'not_run',
    test_harness: config.harness ?? 'none',
    runs: [],
  };
  return { config, record, runs: [], tests: [] };
}

/** Runs `work` with the variables that name the config's servers, while those are up. */
async function withServers<T>(pass: GateContext, work: (env: NodeJS.ProcessEnv) => Promise<T>): Promise<T> {
  const { baseUrl, servers: configured = [] } = pass.settings.project.config;
  const { servers, fill } = await planServers(configured);
  const stops: (() => Promise<void>)[] = [];
  try {
    for (const server of servers) stops.push(await startServer(server, pass.dir, pass.signal));
    const ports = servers.toReversed().map(({ portVariable, env }) => [portVariable, env[portVariable]]);
    const base = baseUrl ? fill(baseUrl) : servers[0] && new URL(servers[0].url).origin;
    return await work({ ...Object.fromEntries(ports), BASE_URL: base });
  } finally {
    await Promise.all(stops.map((stop) => stop()));
  }
}

function harnessOf({ config, runs, tests }: Gate): GateRecord['test_harness'] {
  if (config.static) return 'none';
  if (runs.some(({ browser }) => browser)) return 'browser_automation';
  return config.harness ?? (tests.length ? 'unit' : 'none');
}

async function observe(gate: Gate, folder: string, log: string, pass: GateContext): Promise<GateVerdict> {
  const { config, record } = gate;
  const { stage, signal } = pass;
  const { project, redactor } = pass.settings;
  const cwd = resolve(pass.dir, config.cwd ?? '.');
  if (!existsSync(cwd)) return { status: 'blocked', reason: `Its folder ${config.cwd} does not exist.` };
  redactor.learnVariables(config.env);
  const runDir = stage.scratch('runs');
  // Our commands name their run files and screenshots, which will not stay where they are now.
  const publishedDir = `${evidencePath(project.config)}/${folder}`;
  const readJunit = watchJunit(config.junit ?? [], cwd);
  let output = '';
  let logError: ProofError | undefined;
  const onOutput = (lines: string): void => {
    const plain = stripVTControlCharacters(lines).replaceAll(displayPath(runDir), publishedDir);
    const text = printable(redactor.text(plain.replace(/\r\n?/g, '\n')));
    output = (output + text).slice(-TAIL_CHARS);
    pass.echo(text);
    try {
      stage.append(log, text);
    } catch (error) {
      logError ??= asProofError(error);
    }
  };
  const run = (more: NodeJS.ProcessEnv): Promise<ProcessExit> => {
    const runs = { [RUN_DIR_VARIABLE]: config.runs === false ? undefined : runDir };
    const env = { ...process.env, ...pass.env, ...more, ...config.env, ...runs };
    return runProcess(config.run, { cwd, env, timeoutMs: config.timeout, signal, onOutput });
  };
  const exit = await (config.servers ? withServers(pass, run) : run({}));
  record.exitCode = exit.exitCode;

  const found = await collectRuns(runDir, record.startedAt as string, new Date().toISOString(), pass.openRun);
  gate.runs = withoutRetried(found.runs);
  for (const path of [...found.runs.map(({ id }) => `${id}.jsonl`), ...screenshotsIn(runDir).sort()]) {
    stage.write(`${folder}/${path}`, readFileSync(join(runDir, path)));
  }
  record.runs = gate.runs.map(({ id }) => `${folder}/${id}.jsonl`);
  const junit = readJunit();
  for (const [at, text] of junit.texts.entries()) stage.write(`${folder}/tests-${at + 1}.xml`, redactor.text(text));
  gate.tests = distinctTests([junit.tests, ...gate.runs.map(testsOfRun)]);
  if (gate.tests.length) record.tests = countTests(gate.tests);
  record.test_harness = harnessOf(gate);
  const verdict = await gateVerdict(config, { ...found, exit, runs: gate.runs, junit, output });
  if (verdict.status !== 'passed') return verdict;
  const skipped = gate.tests.flatMap(({ name, status }) => (pass.failOnSkip && status === 'skipped' ? [name] : []));
  if (skipped.length) return { status: 'failed', reason: `--fail-on-skip forbids skipping: ${listOf(skipped, 5)}.` };
  return logError ? { status: 'blocked', reason: logError.message } : verdict;
}

/** Runs one gate and fills in its record. Its files go under `folder` of the stage. */
export async function runGate(gate: Gate, folder: string, pass: GateContext): Promise<void> {
  // Not *.log, which most projects tell git to ignore.
  const log = `${folder}/output.txt`;
  pass.stage.write(log, '');
  // What the evidence says if we are killed before the gate ends.
  const begun = { startedAt: new Date().toISOString(), log, status: 'blocked', reason: INTERRUPTED };
  Object.assign(gate.record, begun);
  const { status, reason } = await observe(gate, folder, log, pass).catch((error: unknown): GateVerdict => {
    const { exitCode, message } = asProofError(error);
    return { status: exitCode === EXIT.usage ? 'failed' : 'blocked', reason: message };
  });
  Object.assign(gate.record, { endedAt: new Date().toISOString(), status, reason: reason && truncate(reason, 2_000) });
}
