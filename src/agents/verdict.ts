// Judges what was seen on a page, or during a test, against agent profiles.
import type { AgentVerdict } from '../model/agents.ts';
import { outputChars } from '../model/output-size.ts';
import type { CallRecord, Tool } from '../model/records.ts';
import { groupBy } from '../util/group.ts';
import { plural } from '../util/text.ts';
import { Assessment } from './assessment.ts';
import { assessCatalog, assessLegacyTools } from './catalog-limits.ts';
import { combineVerdicts, verdictOf } from './combine.ts';
import { catalogChanges } from './offer.ts';
import type { AgentProfile } from './profile.ts';

/** One document, with its tools at each moment at which an agent would list them. */
export interface ObservedDocument {
  url: string;
  listings: Tool[][];
}

export interface Visit {
  /** The page or the test, as the user knows it. */
  where: string;
  documents: ObservedDocument[];
  calls: Pick<CallRecord, 'toolName' | 'output'>[];
  /** Tools that are in no listing because the page registers them on the old API. */
  legacyTools?: string[];
  /** The listings follow one another in a user's journey, so their changes count. */
  journey?: boolean;
}

function assessResults(assessment: Assessment, calls: Visit['calls']): void {
  const { truncateOutputChars, advisedOutputChars } = assessment.profile.limits;
  if (!truncateOutputChars && !advisedOutputChars) return;
  for (const [tool, own] of groupBy(calls, ({ toolName }) => toolName)) {
    const chars = Math.max(
      ...own.map(({ output }) => (typeof output === 'string' ? output.length : outputChars(output))),
    );
    const has = `A result has ${plural(chars, 'character')}`;
    const fix = 'Return fewer fields, or a page of results with a cursor.';
    assessment.measure('truncateOutputChars', chars, (max) => {
      return { tool, effect: 'partial', message: `${has}, and is truncated at ${max.toLocaleString('en-US')}.`, fix };
    });
    assessment.measure('advisedOutputChars', chars, (max) => {
      return { tool, effect: 'advice', message: `${has}; at most ${max.toLocaleString('en-US')} are advised.`, fix };
    });
  }
}

function judge(profile: AgentProfile, { where, documents, calls, legacyTools = [], journey }: Visit): AgentVerdict {
  const assessment = new Assessment(profile, where);
  const kept = new Set<string>();
  for (const { url, listings } of documents) {
    for (const tools of listings) for (const { name } of assessCatalog(assessment, tools, url)) kept.add(name);
    if (!journey || !profile.limits.maxCatalogChanges) continue;
    const changes = catalogChanges(profile, listings);
    assessment.measure('maxCatalogChanges', changes, (max) => ({
      tool: null,
      effect: 'disabled',
      message: `The tools changed ${plural(changes, 'time')} in one document. After ${plural(max, 'change')}, all are turned off until the page is reloaded.`,
      fix: 'Keep tools registered and refuse calls that do not apply. Keep changing data out of descriptions and schemas.',
    }));
  }
  assessLegacyTools(assessment, legacyTools);
  assessResults(
    assessment,
    calls.filter(({ toolName }) => kept.has(toolName)),
  );
  if (!kept.size && !assessment.reasons.length) {
    const fix = 'Register one with document.modelContext.registerTool().';
    assessment.report(undefined, { tool: null, effect: 'lost', message: 'The page offers agents no tools.', fix });
  }
  const { name, title, asOf, required = false } = profile;
  const { reasons, budgets } = assessment;
  const getsTools = kept.size > 0;
  return { name, title, asOf, verdict: verdictOf(getsTools, reasons), required, getsTools, reasons, budgets };
}

export const judgeAgents = (profiles: readonly AgentProfile[], visit: Visit): AgentVerdict[] =>
  combineVerdicts(profiles.map((profile) => judge(profile, visit)));
