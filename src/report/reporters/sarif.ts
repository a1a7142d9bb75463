// SARIF 2.1.0, as code scanning tools read it.
import { createHash } from 'node:crypto';
import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Finding, RULE_NAMES } from '../../features/check/result.ts';
import { RULES } from '../../features/check/rules.ts';
import { checkedPages } from '../../features/check/view.ts';
import type { Run, RunOf } from '../../model/run.ts';
import { EXIT } from '../../util/errors.ts';
import { printable } from '../../util/text.ts';
import type { Render, RenderOptions } from '../reporters.ts';
import { runCases, runProblem, stopProblem } from '../views.ts';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';
const LEVELS = { error: 'error', warning: 'warning', info: 'note' };

/** In a SARIF message, `[text](target)` is a link and `{0}` a placeholder. Text from a page must be neither. */
const message = (text: string): { text: string } => ({
  text: text.replaceAll('](', '] (').replace(/[{}]/g, '$&$&'),
});

/** Percent-encodes what a URI reference may not hold, and leaves the escapes that it has. */
function uriOf(place: string): string {
  if (/^https?:\/\//.test(place))
    return encodeURI(place)
      .replace(/%25([\da-f]{2})/gi, '%$1')
      .replace(/^(\w+:\/\/)%5B(.*?)%5D/, '$1[$2]');
  return isAbsolute(place)
    ? pathToFileURL(place).href
    : place.replace(/^\.\//, '').split('/').map(encodeURIComponent).join('/');
}

function location(place: string, at?: { line: number; column: number }, tool?: string | null): object {
  return {
    physicalLocation: {
      artifactLocation: { uri: uriOf(place) },
      region: at && { startLine: at.line, startColumn: at.column },
    },
    logicalLocations: tool ? [{ name: tool, kind: 'function' }] : undefined,
  };
}

function result({ rule, severity, tool, url, source, evidence, fix, reproduce, ...finding }: Finding): object {
  // The same finding on another port is the same finding.
  const identity = JSON.stringify([rule, tool, url.replace(/^\w+:\/\/[^/]*/, '')]);
  const lines = [tool ? `${tool}: ${finding.message}` : finding.message, ...evidence, `Fix: ${fix}`];
  return {
    ruleId: rule,
    ruleIndex: RULE_NAMES.indexOf(rule),
    level: LEVELS[severity],
    message: message(lines.join('\n')),
    locations: [location(source?.file ?? (source?.url || url), source, tool)],
    partialFingerprints: { 'webmcpProof/v1': createHash('sha256').update(identity).digest('hex') },
    properties: { url, reproduce },
  };
}

function checkParts(run: RunOf<'check'>): { rules: object[]; results: object[]; notes: object[] } {
  const pages = checkedPages(run);
  return {
    rules: RULE_NAMES.map((id) => ({
      id,
      shortDescription: { text: RULES[id].summary },
      fullDescription: { text: `${RULES[id].summary} ${RULES[id].fix}` },
      help: { text: RULES[id].fix },
      defaultConfiguration: { level: LEVELS[RULES[id].severity] },
    })),
    results: pages.flatMap(({ findings }) => findings.map(result)),
    notes: pages.flatMap(({ url, notTested, problem }) => [
      ...notTested.map(({ tool, reason }) => ({
        level: 'note',
        message: message(`Not tested: ${tool ?? url}: ${reason}`),
      })),
      ...(problem ? [{ level: 'error', message: message(`${url}: ${problem.message}`) }] : []),
    ]),
  };
}

/** A test, scenario or eval case that does not pass is a result of the one rule of its kind. */
function caseParts(run: Run, options: RenderOptions): ReturnType<typeof checkParts> {
  const id = `${run.kind}-failed`;
  const cases = runCases(run, options);
  return {
    rules: [{ id, shortDescription: { text: `A case of webmcp-proof ${run.kind} did not pass.` } }],
    results: cases
      .filter(({ status }) => status === 'failed' || status === 'error')
      .map(({ group, name, message: why = '', location: at }) => ({
        ruleId: id,
        ruleIndex: 0,
        level: 'error',
        message: message(`${name}: ${why}`),
        locations: [location(at?.file ?? group, at)],
      })),
    notes: cases
      .filter(({ status }) => status === 'skipped')
      .map(({ name, message: why = '' }) => ({ level: 'note', message: message(`Skipped: ${name}: ${why}`) })),
  };
}

function sarifRun(run: Run, options: RenderOptions): object {
  const { rules, results, notes } = run.kind === 'check' ? checkParts(run) : caseParts(run, options);
  const stopped = stopProblem(run);
  const exitCode = runProblem(run, options)?.exitCode ?? EXIT.ok;
  const unchecked = run.kind === 'check' && checkedPages(run).some(({ problem }) => problem);
  return {
    tool: { driver: { name: 'webmcp-proof', version: run.version, rules } },
    automationDetails: { id: `webmcp-proof/${run.kind}${run.shard ? `-${run.shard.index}` : ''}/${run.id}` },
    invocations: [
      {
        executionSuccessful: !stopped && !unchecked && exitCode <= EXIT.failed,
        exitCode,
        startTimeUtc: run.startedAt,
        endTimeUtc: run.end?.endedAt,
        toolExecutionNotifications: [
          ...notes,
          ...(stopped ? [{ level: 'error', message: message(stopped.message) }] : []),
        ],
      },
    ],
    columnKind: 'utf16CodeUnits',
    results,
  };
}

export const render: Render = (runs, options) => {
  const log = {
    $schema: SCHEMA,
    version: '2.1.0',
    runs: runs.map((run) => sarifRun(run, options)),
    properties: { formatVersion: 1 },
  };
  return `${printable(JSON.stringify(log, null, 2))}\n`;
};
