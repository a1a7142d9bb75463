// What the evidence does not show, in sentences.
import { isLoopback } from '../../model/routes.ts';
import { listOf, plural } from '../../util/text.ts';
import type { Gate } from './gate.ts';
import type { Assessment } from './level.ts';
import { callsOf, observe } from './observations.ts';

const namesOf = (items: { name: string }[]): string => listOf(items.map(({ name }) => name));

function gateLimitations(gates: readonly Gate[], { tests, deterministic }: Assessment): (string | false)[] {
  const records = gates.map(({ record }) => record);
  const notRun = records.filter(({ status }) => status === 'not_run');
  const opaque = records.filter((gate) => gate.status === 'passed' && !gate.static && !gate.tests && !gate.runs.length);
  const declared = gates.filter(({ config, record }) => config.harness && !record.runs.length && record.startedAt);
  const filtered = gates.filter(({ runs }) => runs.some((run) => observe(run).filtered));
  const idle = gates.filter(({ config, runs }) => config.static && runs.length).map(({ record }) => record);
  return [
    notRun.length > 0 && `These gates did not run: ${namesOf(notRun)}.`,
    deterministic === 'not_tested' && 'No deterministic test ran.',
    opaque.length > 0 && `Only the exit code is known of: ${namesOf(opaque)}.`,
    ...declared.map(({ config }) => `The harness of ${config.name}, ${config.harness}, is declared, not observed.`),
    idle.length > 0 && `The runs of static gates do not count: ${namesOf(idle)}.`,
    filtered.length > 0 && `--grep left tests out in: ${namesOf(filtered.map(({ record }) => record))}.`,
    tests.skipped > 0 && `${plural(tests.skipped, 'test was', 'tests were')} skipped.`,
  ];
}

function shardLimitations(gates: readonly Gate[]): string[] {
  const sharded = gates.flatMap(({ runs }) => runs).flatMap(({ kind, shard }) => (shard ? [{ kind, ...shard }] : []));
  return sharded.flatMap(({ kind, total }) => {
    const { size } = new Set(sharded.flatMap((it) => (it.kind === kind && it.total === total ? [it.index] : [])));
    return size < total ? [`Only ${size} of ${total} shards of the ${kind} run ran.`] : [];
  });
}

function browserLimitations({ browsers, webmcp_capability, tools }: Assessment): (string | false)[] {
  const how = browsers.map(({ webmcp }) => webmcp);
  const uncalled = tools.filter((tool) => tool.webmcp_capability === 'not_tested');
  return [
    webmcp_capability === 'not_tested' && 'No gate showed a tool being discovered and called through native WebMCP.',
    how.includes('flag') && "WebMCP was turned on by a launch flag; that it is on in visitors' browsers is not shown.",
    how.includes('attached') && 'A browser was attached, so its flags, profile and extensions are not known.',
    browsers.some(({ legacyApi }) => legacyApi) &&
      "Runs with --legacy-api do not count towards E3: a visitor's browser does not forward navigator.modelContext.",
    uncalled.length > 0 && `No gate that passed called: ${namesOf(uncalled)}.`,
  ];
}

function modelLimitations(gates: readonly Gate[], { models, agent_invocation, tools }: Assessment): (string | false)[] {
  const unused = tools.filter((tool) => tool.agent_invocation !== 'passed');
  return [
    agent_invocation === 'not_tested' && 'No real model was seen to discover and call a tool on the live page.',
    ...gates.flatMap(({ runs }) => runs).flatMap((run) => observe(run).limitations ?? []),
    ...models.map(({ name, endpoint, trust }) =>
      trust === 'declared'
        ? `That ${name} at ${endpoint} is a real model is declared by the config, not observed.`
        : trust === 'unknown' &&
          `${name} does not count: ${endpoint} is a custom endpoint that evidence.realEndpoints does not list.`,
    ),
    agent_invocation === 'passed' && unused.length > 0 && `No model used: ${namesOf(unused)}.`,
    agent_invocation === 'passed' && "The model ran in webmcp-proof's agent loop; other agents and models may differ.",
  ];
}

/** Nothing but its version ties a deployed site to the commit. */
export function remoteLimitation(gates: readonly Gate[]): string | undefined {
  const calls = gates.flatMap(({ runs }) => runs).flatMap((run) => callsOf(run, 'passed'));
  const origins = [...new Set(calls.map(({ origin }) => origin))];
  const remote = origins.filter((origin) => /^https?:/.test(origin) && URL.canParse(origin) && !isLoopback(origin));
  return remote.length ? `That ${listOf(remote, 5)} runs this commit is not shown; see evidence.site.` : undefined;
}

export function limitationsOf(gates: readonly Gate[], assessment: Assessment): string[] {
  const all = [
    ...gateLimitations(gates, assessment),
    ...shardLimitations(gates),
    ...browserLimitations(assessment),
    ...modelLimitations(gates, assessment),
  ];
  return [...new Set(all.filter((sentence) => sentence !== false))];
}
