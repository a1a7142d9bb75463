import type { AgentProfile } from '../../agents/profile.ts';
import { type Audit, auditProblem } from '../../explore/audit.ts';
import { type AuditOptions, auditPage } from '../../explore/explore.ts';
import type { Harness } from '../../runtime/harness.ts';
import { parseTarget } from '../../runtime/target.ts';
import { asProofError, EXIT, type ProofError } from '../../util/errors.ts';
import { pageVerdicts } from './agents.ts';
import { findingsOf } from './findings.ts';
import { locateFindings } from './locate.ts';
import type { CheckResult } from './result.ts';
import type { Issue, Rule } from './rule.ts';
import { RULE_NAMES, RULES, type RuleName } from './rules.ts';

export interface CheckOptions extends AuditOptions {
  rules?: string[];
  plugins?: Record<string, Rule>;
  profiles?: AgentProfile[];
  /** For the commands that reproduce findings; see FindingContext. */
  flags?: string[];
  checkFlags?: string[];
}

const stored = ({ code, message, exitCode }: ProofError): CheckResult['problem'] => ({ code, message, exitCode });

/** Checks one page. A page that cannot be reached is a result with a problem, so that the others are still checked. */
export async function checkPage(harness: Harness, written: string, options: CheckOptions): Promise<CheckResult> {
  const { config } = harness.settings.project;
  const url = await harness.resolveUrl(written);
  await harness.browser();
  const startedAt = performance.now();
  const elapsed = (): number => Math.round(performance.now() - startedAt);
  const experiments = new Map<RuleName, Issue[]>();
  let audit: Audit;
  try {
    audit = await auditPage(harness, url, options, async (seen, _, lab) => {
      for (const name of options.calls === false
        ? []
        : RULE_NAMES.filter((each) => options.rules?.includes(each) ?? true)) {
        const rule: Rule = RULES[name];
        experiments.set(name, (await rule.experiment?.(seen, lab, { harness, url })) ?? []);
      }
      return seen;
    });
  } catch (error) {
    const problem = asProofError(error);
    if (harness.signal?.aborted || problem.exitCode === EXIT.usage || problem.cause) throw problem;
    return { url: written, tools: [], findings: [], notTested: [], durationMs: elapsed(), problem: stored(problem) };
  }

  const target = parseTarget(written, process.cwd(), Boolean(config.baseUrl ?? config.servers?.length));
  const { rules, tools, flags = [], checkFlags = [] } = options;
  const served = target.kind === 'path' ? target.path : undefined;
  const subjects = audit.subjects.filter(({ tool }) => tools?.includes(tool.name) ?? true);
  const problem = auditProblem(audit, tools);
  const overflow = audit.diagnostics.filter(({ code }) => code === 'too_many_tools');
  const findings = findingsOf(audit, {
    written,
    url,
    served,
    config: config.check,
    rules,
    tools,
    flags,
    checkFlags,
    experiments,
    plugins: options.plugins,
  });
  return {
    url: written,
    tools: subjects
      // The second version of a tool was only read.
      .filter(({ observations, gaps }) => observations.length || gaps.length)
      .map(({ tool, observations, durationMs, after, coverage }) => ({
        coverage: coverage.level,
        reason: coverage.reason,
        fix: coverage.fix,
        name: tool.name,
        url: written,
        calls: observations.length,
        durationMs,
        ...(after.length && { after: after.map((step) => step.tool.name) }),
      })),
    findings: await locateFindings(harness, findings, { url, served }),
    notTested: [
      ...overflow.map(({ message }) => ({ tool: null, url: written, reason: message })),
      ...subjects.flatMap(({ tool, gaps }) => gaps.map((reason) => ({ tool: tool.name, url: written, reason }))),
    ],
    agents: pageVerdicts(options.profiles ?? [], {
      ...audit,
      name: written,
      url,
      catalog: audit.subjects[0]?.beside ?? [],
    }),
    durationMs: elapsed(),
    ...(problem && { problem: stored(problem) }),
  };
}
