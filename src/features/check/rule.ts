import type { Audit, Observation, Subject } from '../../explore/audit.ts';
import type { MappedPage } from '../../explore/site-map.ts';
import type { SourcePosition } from '../../model/records.ts';
import { SEVERITIES, type Severity } from '../../model/view.ts';
import type { Harness } from '../../runtime/harness.ts';

export interface Issue {
  message: string;
  /** These two replace the rule's own. */
  severity?: Severity;
  fix?: string;
  evidence?: string[];
  /** The call that showed it. */
  seen?: Observation;
  /** The tool's own place by default. */
  source?: SourcePosition;
  subject?: Subject;
  /** Another tool that must be called for the issue to show. */
  needs?: Subject;
  /** From an experiment: it replaces what `judge` found for the same tool. */
  supersedes?: true;
  /** The name of a tool that is not in the catalog. */
  toolName?: string;
  /** A rule whose finding has this issue as its cause, and is left out while this one is an error. */
  explains?: string;
}

export type Judge = (audit: Audit) => Issue[];

export interface Rule {
  /** What is wrong when it fires. */
  summary: string;
  severity: Severity;
  fix: string;
  judge?: Judge;
  /** For what the probes do not show. It runs once for each page, and not with `--no-calls`. */
  experiment?(page: MappedPage, harness: Harness): Promise<Issue[]>;
}

export function eachTool(judge: (subject: Subject, audit: Audit) => Issue[]): Judge {
  return (audit) => audit.subjects.flatMap((subject) => judge(subject, audit).map((issue) => ({ ...issue, subject })));
}

/** The first of the most severe issues; one without a severity counts as the most severe. */
export function mostSevere(issues: Issue[]): Issue[] {
  const rank = ({ severity }: Issue): number => (severity ? SEVERITIES.indexOf(severity) : -1);
  return issues.toSorted((a, b) => rank(a) - rank(b)).slice(0, 1);
}

/** Judges every call, and keeps one issue for each tool: twenty probes of one bug are one finding. */
export function eachCall(judge: (seen: Observation, subject: Subject, audit: Audit) => Issue | undefined): Judge {
  return eachTool((subject, audit) =>
    mostSevere(
      subject.observations.flatMap((seen) => {
        const issue = judge(seen, subject, audit);
        return issue ? [{ ...issue, seen }] : [];
      }),
    ),
  );
}

/** One issue that states the first problem and lists the others. */
export function oneIssue(problems: string[], rest: Omit<Issue, 'message'> = {}): Issue[] {
  const [message, ...others] = [...new Set(problems)];
  const evidence = others.slice(0, 9).map((problem) => `Also: ${problem}`);
  return message ? [{ message, evidence, ...rest }] : [];
}
