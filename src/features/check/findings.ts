import type { Config } from '../../config/project/schema.ts';
import type { Audit } from '../../explore/audit.ts';
import { SEVERITIES } from '../../model/view.ts';
import { groupBy } from '../../util/group.ts';
import { compareText } from '../../util/json.ts';
import { commandLine, show } from '../../util/text.ts';
import type { Finding } from './result.ts';
import type { Issue, Rule } from './rule.ts';
import { RULES, type RuleName } from './rules.ts';

export interface FindingContext {
  /** The page as the user named it, and as it was opened. */
  written: string;
  url: string;
  /** The config's state that the page was in. */
  state?: string;
  /** The arguments with which `check` gets to a page that it cannot be given by name. */
  rerun?: string[];
  config: Config['check'];
  /** Only these rules and tools. */
  rules?: string[];
  tools?: string[];
  /** The user's own rules. */
  plugins?: Record<string, Rule>;
  /** The flags that any command needs in order to see the same, and those that only `check` takes. */
  flags: string[];
  checkFlags: string[];
  /** What the rules' experiments found. */
  experiments?: Map<string, Issue[]>;
}

/** Rules whose finding shows in the answer of one plain call. */
const SEEN_BY_INVOKE: string[] = [
  'valid-input-crashes',
  'never-settles',
  'output-unusable',
  'output-too-large',
] satisfies RuleName[];

/** `invoke` blocks no writes, so it is offered only for a tool that was never seen to write. */
function reproduce(
  rule: string,
  { subject, seen, needs }: Issue,
  { written, state, rerun, flags, checkFlags }: FindingContext,
): string {
  const harmless = subject && !subject.after.length && subject.observations.every(({ writes }) => !writes.length);
  if (
    harmless &&
    seen?.probe.validity === 'valid' &&
    !(state || rerun || seen.setup.length || seen.bindings.length || seen.submitted || seen.confirmed) &&
    !seen.earlierCalls &&
    !seen.caveat &&
    SEEN_BY_INVOKE.includes(rule)
  ) {
    const deadline = rule === 'never-settles' && !flags.includes('--timeout') ? ['--timeout', '10000'] : [];
    const params = Object.keys(seen.probe.input).length ? ['--params', JSON.stringify(seen.probe.input)] : [];
    return commandLine(['webmcp-proof', 'invoke', written, subject.tool.name, ...params, ...deadline, ...flags]);
  }
  const tool = [needs, subject].flatMap((each) => (each ? ['--tool', each.tool.name] : []));
  return commandLine([
    'webmcp-proof',
    'check',
    ...(rerun ?? [written]),
    ...tool,
    '--rule',
    rule,
    ...checkFlags,
    ...flags,
  ]);
}

function toFinding(rule: string, defaults: Rule, issue: Issue, context: FindingContext): Finding[] {
  const { subject, seen, message } = issue;
  const tool = subject?.tool.name ?? issue.toolName ?? null;
  const tuned =
    (tool === null ? undefined : context.config?.tools?.[tool]?.rules?.[rule]) ?? context.config?.rules?.[rule];
  if (tuned === 'off' || (context.tools && tool !== null && !context.tools.includes(tool))) return [];
  const source = issue.source ?? subject?.tool.source;
  const evidence = [
    ...(context.state ? [`In the state ${context.state}`] : []),
    ...(seen?.setup ?? subject?.after ?? []).map(({ tool: { name }, input }) => `After ${name} ${show(input, 100)}`),
    ...(seen ? [`Input: ${show(seen.probe.input)}`] : []),
    ...(issue.evidence ?? []),
  ];
  return [
    {
      rule,
      severity: tuned ?? issue.severity ?? defaults.severity,
      tool,
      url: context.written,
      message,
      evidence,
      fix: issue.fix ?? defaults.fix,
      reproduce: reproduce(rule, issue, context),
      ...(seen && { input: seen.probe.input }),
      ...(source && { source }),
    },
  ];
}

function issuesOf(rule: Rule, audit: Audit, fromExperiment: Issue[] = []): Issue[] {
  const replaced = fromExperiment.flatMap(({ supersedes, subject }) => (supersedes ? [subject] : []));
  return [...(rule.judge?.(audit) ?? []).filter(({ subject }) => !replaced.includes(subject)), ...fromExperiment];
}

/** Applies the rules as the config tunes them. The most severe findings come first. */
export function findingsOf(audit: Audit, context: FindingContext): Finding[] {
  const rules = Object.entries<Rule>({ ...RULES, ...context.plugins }).filter(
    ([name]) => context.rules?.includes(name) ?? true,
  );
  const judged = rules.flatMap(([rule, definition]) =>
    issuesOf(definition, audit, context.experiments?.get(rule)).flatMap((issue) =>
      toFinding(rule, definition, issue, context).map((finding) => ({ issue, finding })),
    ),
  );
  const explained = judged.map(({ issue, finding }) => finding.severity === 'error' && issue.explains);
  const findings = judged.map(({ finding }) => finding).filter(({ rule }) => !explained.includes(rule));
  const rank = ({ severity }: Finding): number => SEVERITIES.indexOf(severity);
  return groupBy(findings, ({ rule, tool, message }) => `${rule} ${tool} ${message}`)
    .map(([, [first]]) => first)
    .sort((a, b) => rank(a) - rank(b) || compareText(a.tool ?? '', b.tool ?? ''));
}
