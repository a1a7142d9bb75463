import { describeBrowser } from '../../model/calls.ts';
import { countStatuses, runCases } from '../../model/run-verdict.ts';
import type { ReportCase, ViewedRun } from '../../model/view.ts';
import { groupBy } from '../../util/group.ts';
import { oneLine, printable } from '../../util/text.ts';
import type { Render } from '../render.ts';

type Attributes = Record<string, string | number | undefined>;

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const ENDINGS = { failed: 'failure', error: 'error', skipped: 'skipped' };

/** XML 1.0 has no way to write controls, lone surrogates, U+FFFE or U+FFFF, not even as entities. */
function escapeXml(text: string): string {
  return printable(text)
    .replace(/[\p{Surrogate}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[&<>"]/g, (char) => ENTITIES[char] as string);
}

/** `content` is XML already. */
function element(name: string, attributes: Attributes, content = ''): string {
  const written = Object.entries(attributes)
    .flatMap(([key, value]) => (value === undefined ? [] : [` ${key}="${escapeXml(oneLine(String(value)))}"`]))
    .join('');
  return content ? `<${name}${written}>${content}</${name}>` : `<${name}${written}/>`;
}

function children(depth: number, elements: string[]): string {
  return `${elements.map((child) => `\n${'  '.repeat(depth)}${child}`).join('')}\n${'  '.repeat(depth - 1)}`;
}

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

function totals(cases: ReportCase[]): Attributes {
  const { failed: failures, error: errors, skipped } = countStatuses(cases);
  const time = seconds(cases.reduce((sum, { durationMs }) => sum + durationMs, 0));
  return { tests: cases.length, failures, errors, skipped, time };
}

function testCase({ group, name, status, durationMs, message, details }: ReportCase): string {
  // Jenkins' schema refuses `file` and `line` here; a failure's text names both.
  const attributes = { name, classname: group, time: seconds(durationMs) };
  if (status === 'passed') return element('testcase', attributes);
  const ending =
    status === 'skipped'
      ? element(ENDINGS[status], { message })
      : element(ENDINGS[status], { message, type: status }, escapeXml(details ?? message ?? ''));
  return element('testcase', attributes, children(3, [ending]));
}

function testSuites(run: ViewedRun, cases: ReportCase[]): string[] {
  const facts = { formatVersion: 1, run: run.id, browser: run.browser && describeBrowser(run.browser) };
  const properties = Object.entries(facts).flatMap(([name, value]) =>
    value ? [element('property', { name, value })] : [],
  );
  return groupBy(cases, ({ group }) => group).map(([name, members]) =>
    element(
      'testsuite',
      // The schema that most readers follow takes neither fractions of a second nor a time zone.
      { name, ...totals(members), timestamp: run.startedAt.slice(0, 19), file: members[0]?.location?.file },
      children(2, [element('properties', {}, children(3, properties)), ...members.map(testCase)]),
    ),
  );
}

export const render: Render = (runs, options) => {
  const each = runs.map((run) => ({ run, cases: runCases(run, options) }));
  // Jenkins' schema has no `skipped` on the root.
  const attributes = { name: 'webmcp-proof', ...totals(each.flatMap(({ cases }) => cases)), skipped: undefined };
  const suites = each.flatMap(({ run, cases }) => testSuites(run, cases));
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', attributes, children(1, suites))}\n`;
};
