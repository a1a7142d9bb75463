// A baseline lists the findings that a project knows of, so that `check` can gate a site that is not clean yet.
import { posix } from 'node:path';
import { z } from 'zod';
import { serialize } from '../../config/contract.ts';
import { fileHeader, text } from '../../config/fields.ts';
import { readDocument } from '../../config/read-document.ts';
import { validate } from '../../config/validate.ts';
import { withoutOrigin } from '../../model/routes.ts';
import { SEVERITIES } from '../../model/view.ts';
import type { Redactor } from '../../semantics/redact.ts';
import { withoutPathIds } from '../../semantics/request-fingerprint.ts';
import { usageError } from '../../util/errors.ts';
import { displayPath, pathExists, writeFileAtomic } from '../../util/files.ts';
import { compareText } from '../../util/json.ts';
import type { BaselineEntry, CheckResult, Finding } from './result.ts';
import { DECLARATION_RULES } from './rules.ts';

const BASELINE_VERSION = 1;

const baselineSchema = z.strictObject({
  ...fileHeader(BASELINE_VERSION),
  findings: z.array(
    z.strictObject({
      page: text.describe("The page's path, with * for any id, or the file that was served"),
      state: text.optional(),
      tool: text.nullable().default(null).describe('Null for the page as a whole'),
      rule: text,
      severity: z.enum(['error', 'warning']).default('error'),
      message: z.string().default('').describe('For the reader; it is not compared'),
      note: z.string().optional().describe('Your own remark; --update-baseline keeps it'),
    }),
  ),
});

export interface BaselineChoices {
  /** The file of known findings. */
  baseline?: string;
  /** Write this run's findings to it. */
  updateBaseline?: boolean;
  /** What the run is limited to. Entries outside it are neither stale nor dropped. */
  rules?: string[];
  tools?: string[];
  calls?: boolean;
}

/** Without the origin, so that a free port or a preview deploy is the same page. */
const pageOf = (url: string): string => withoutOrigin(url).replaceAll('\\', '/');
const isSamePage = (a: string, b: string): boolean => posix.join(a, '.') === posix.join(b, '.');
const isPattern = ({ page }: BaselineEntry): boolean => page.includes('*');
const rank = ({ severity }: Pick<Finding, 'severity'>): number => SEVERITIES.indexOf(severity);
const sortKey = ({ page, state, tool, rule }: BaselineEntry): string => [page, state, tool, rule].join('\n');

export class Baseline {
  readonly #file: string;
  readonly #choices: BaselineChoices;
  readonly #redactor: Redactor;
  #entries: BaselineEntry[];
  /** Entries that a page of this run has matched or written. Pages of two origins may share a path. */
  readonly #current = new Set<BaselineEntry>();
  /** Patterns that some page did not match. Another page still may, so they are judged when the run ends. */
  readonly #missed = new Set<BaselineEntry>();

  constructor(file: string, entries: BaselineEntry[], choices: BaselineChoices, redactor: Redactor) {
    this.#file = file;
    this.#entries = entries;
    this.#choices = choices;
    this.#redactor = redactor;
  }

  /** Marks a page's known findings, and lists its entries that no finding matches any more. */
  apply(result: CheckResult): CheckResult {
    const { updateBaseline } = this.#choices;
    const [path, state] = [this.#redactor.text(pageOf(result.url)), result.state];
    const pattern = withoutPathIds(path);
    // Which pages of a pattern a crawl finds, and their ids, can change from run to run.
    const page = result.foundOn === undefined ? path : pattern;
    const open = this.#entries.filter(
      (entry) =>
        entry.state === state &&
        (isPattern(entry)
          ? isSamePage(entry.page, pattern)
          : isSamePage(entry.page, path) && !this.#current.has(entry)),
    );
    const matched = new Set<BaselineEntry>();
    const findings = result.findings.map((finding): Finding => {
      const { tool, rule, severity } = finding;
      const alike = open.filter((entry) => entry.rule === rule && entry.tool === tool && !matched.has(entry));
      const message = this.#redactor.text(finding.message).replace(/\bhttps?:\/\/[^/\s]*\//g, '/');
      let entry = alike.find((each) => each.message === message) ?? alike[0];
      if (severity === 'info') return finding;
      if (updateBaseline) {
        const fresh = { page: entry && isPattern(entry) ? entry.page : page, state, tool, rule, severity, message };
        if (!entry) this.#entries.push(fresh);
        entry = Object.assign(entry ?? fresh, fresh);
      }
      if (entry) for (const set of [matched, this.#current]) set.add(entry);
      // A warning that has become an error is new.
      return entry && rank(entry) <= rank(finding) ? { ...finding, known: true } : finding;
    });
    const missed = open.filter((entry) => this.#wasLookedFor(entry, result));
    for (const entry of page === pattern ? missed.filter(isPattern) : []) this.#missed.add(entry);
    const isLast = result.skippedPages !== undefined;
    const due = [...missed.filter((entry) => !isPattern(entry)), ...(isLast ? this.#missed : [])];
    const stale = due.filter((entry) => !this.#current.has(entry));
    if (updateBaseline) this.#entries = this.#entries.filter((entry) => !stale.includes(entry));
    return { ...result, findings, ...(!updateBaseline && stale.length > 0 && { stale }) };
  }

  async save(): Promise<void> {
    if (!this.#choices.updateBaseline) return;
    const findings = this.#entries.toSorted((a, b) => compareText(sortKey(a), sortKey(b)));
    writeFileAtomic(this.#file, await serialize(this.#file, { formatVersion: BASELINE_VERSION, findings }));
  }

  /** A finding that was not looked for has not been fixed. */
  #wasLookedFor({ rule, tool }: BaselineEntry, { problem, tools: checked, catalog }: CheckResult): boolean {
    const { rules, tools, calls } = this.#choices;
    if (problem || (rules && !rules.includes(rule)) || (tools && (tool === null || !tools.includes(tool))))
      return false;
    if (Object.hasOwn(DECLARATION_RULES, rule)) return true;
    const own = checked.find(({ name }) => name === tool);
    return calls !== false && (own ? own.calls > 0 : tool === null || !catalog?.includes(tool));
  }
}

export async function openBaseline(choices: BaselineChoices, redactor: Redactor): Promise<Baseline> {
  const { baseline: file, updateBaseline } = choices;
  if (file === undefined) {
    throw usageError('usage', '--update-baseline needs the file to write. Add --baseline webmcp-baseline.json.');
  }
  const exists = pathExists(file);
  if (!exists && !updateBaseline) {
    throw usageError('file_not_found', `No baseline at ${displayPath(file)}. Add --update-baseline to create it.`);
  }
  // Also before an update, so that a mistyped name cannot overwrite another file.
  const entries = exists ? validate(await readDocument(file), baselineSchema).findings : [];
  return new Baseline(file, entries, choices, redactor);
}
