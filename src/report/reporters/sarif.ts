// SARIF 2.1.0, as code scanning tools read it.
import { createHash } from 'node:crypto';
import { runCases, runProblem, stopProblem } from '../../model/run-verdict.ts';
import type { RuleReport, ViewedRun } from '../../model/view.ts';
import { EXIT } from '../../util/errors.ts';
import { SourceLocator } from '../../util/source-locator.ts';
import { printable } from '../../util/text.ts';
import type { Render, RenderOptions } from '../render.ts';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';
const LEVELS = { error: 'error', warning: 'warning', info: 'note' };

/** In a SARIF message, `[text](target)` is a link and `{0}` a placeholder. Text from a page must be neither. */
const message = (text: string): { text: string } => ({
  text: text.replaceAll('](', '] (').replace(/[{}]/g, '$&$&'),
});

function result(finding: RuleReport['findings'][number], rules: RuleReport['rules'], locator: SourceLocator): object {
  const { rule, severity, place, tool, identity, properties } = finding;
  const { file, position } = locator.locate(place, finding.position, tool);
  const physicalLocation = {
    artifactLocation: { uri: file.split('/').map(encodeURIComponent).join('/') },
    region: { startLine: position?.line ?? 1, startColumn: position?.column },
  };
  const served = [place, finding.position?.line, finding.position?.column].filter(Boolean).join(':');
  return {
    ruleId: rule,
    ruleIndex: rules.findIndex(({ id }) => id === rule),
    level: LEVELS[severity],
    message: message(file.endsWith(place) ? finding.message : `${finding.message}\nSeen at ${served}`),
    locations: [{ physicalLocation, logicalLocations: tool ? [{ name: tool, kind: 'function' }] : undefined }],
    partialFingerprints: identity && { 'webmcpProof/v1': createHash('sha256').update(identity).digest('hex') },
    properties,
  };
}

function descriptor({ id, summary, fix, severity }: RuleReport['rules'][number]): object {
  return {
    id,
    shortDescription: { text: summary },
    ...(fix && { fullDescription: { text: `${summary} ${fix}` }, help: { text: fix } }),
    defaultConfiguration: severity && { level: LEVELS[severity] },
  };
}

/** In a run without rules, each case that does not pass breaks the one rule of its kind. */
function casesAsRule(run: ViewedRun, options: RenderOptions): RuleReport {
  const rule = `${run.kind}-failed`;
  const cases = runCases(run, options);
  return {
    rules: [{ id: rule, summary: `A case of webmcp-proof ${run.kind} did not pass.` }],
    findings: cases
      .filter(({ status }) => status === 'failed' || status === 'error')
      .map(({ group, name, message = '', location }) => ({
        rule,
        severity: 'error',
        message: `${name}: ${message}`,
        place: location?.file ?? group,
        position: location,
      })),
    notes: cases
      .filter(({ status }) => status === 'skipped')
      .map(({ name, message = '' }) => ({ severity: 'info', message: `Skipped: ${name}: ${message}` })),
  };
}

async function sarifRun(run: ViewedRun, options: RenderOptions, locator: SourceLocator): Promise<object> {
  const { rules, findings, notes } = (await run.view.rules(run)) ?? casesAsRule(run, options);
  const stopped = stopProblem(run);
  if (stopped) notes.push({ severity: 'error', message: stopped.message });
  const exitCode = runProblem(run, options)?.exitCode ?? EXIT.ok;
  return {
    tool: { driver: { name: 'webmcp-proof', version: run.version, rules: rules.map(descriptor) } },
    automationDetails: { id: `webmcp-proof/${run.kind}${run.shard ? `-${run.shard.index}` : ''}/${run.id}` },
    invocations: [
      {
        executionSuccessful: exitCode <= EXIT.failed && notes.every(({ severity }) => severity !== 'error'),
        exitCode,
        startTimeUtc: run.startedAt,
        endTimeUtc: run.end?.endedAt,
        toolExecutionNotifications: notes.map((note) => ({
          level: LEVELS[note.severity],
          message: message(note.message),
        })),
      },
    ],
    columnKind: 'utf16CodeUnits',
    results: findings.map((finding) => result(finding, rules, locator)),
  };
}

export const render: Render = async (runs, options) => {
  const locator = new SourceLocator(process.cwd());
  const log = {
    $schema: SCHEMA,
    version: '2.1.0',
    runs: await Promise.all(runs.map((run) => sarifRun(run, options, locator))),
    properties: { formatVersion: 1 },
  };
  return `${printable(JSON.stringify(log, null, 2))}\n`;
};
