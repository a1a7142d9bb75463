import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { allGates, headlinesOf } from '../../features/evidence/index.ts';
import type { ViewedRun } from '../../model/view.ts';
import { packageFile, packageVersion } from '../../util/package.ts';
import { printable, truncate } from '../../util/text.ts';
import { overviewOf } from '../overview.ts';
import { DATA_ID, type ReportData } from '../page-data.ts';
import type { Render } from '../render.ts';
import { gatesSection, sectionOf } from '../sections.ts';

const MOST_PLAIN_LINES = 500;

const escapeHtml = (text: string): string => printable(text).replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

/** Shows the characters that would reorder or hide text. */
const forPage = (_: string, value: unknown): unknown => (typeof value === 'string' ? printable(value) : value);

/** What shows where scripts are forbidden, as on many CI servers' artifact pages. */
function plainText({ headline, facts, warnings, evidence, sections }: ReportData): string {
  const items = sections
    .flatMap((section) => section.items)
    .map((item) => ({ ...item, status: item.tally ?? item.status }));
  const lines = [
    ...items.filter(({ status }) => status !== 'passed'),
    ...items.filter(({ status }) => status === 'passed'),
  ]
    .slice(0, MOST_PLAIN_LINES)
    .map(({ status, name, message }) => truncate(`${status}: ${name}${message ? `\n    ${message}` : ''}`, 1_000));
  const hint = 'This is a summary. The whole report needs scripts: download the file and open it.';
  return [headline, ...facts, ...warnings, ...(evidence?.limitations ?? []), '', hint, '', ...lines].join('\n');
}

export const render: Render = (runs, { evidence: shown, ...strictness }) => {
  const gates = shown ? allGates(shown.evidence) : [];
  const gateOf = ({ id }: ViewedRun): string | undefined =>
    gates.find((gate) => gate.runs.some((path) => path.endsWith(`/${id}.jsonl`)))?.name;
  const data: ReportData = {
    formatVersion: 1,
    version: packageVersion(),
    ...overviewOf(runs, strictness, shown),
    warnings: shown?.edits ? [shown.edits] : [],
    evidence: shown && { ...shown.evidence, lights: headlinesOf(shown.evidence) },
    sections: [
      ...(shown ? [gatesSection(shown)] : []),
      ...runs.map((run) => sectionOf(run, runs, strictness, gateOf(run))),
    ],
  };
  const [script = '', style = ''] = ['js', 'css'].map((end) =>
    readFileSync(packageFile(`dist/ui/report.${end}`), 'utf8'),
  );
  const hash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  // Should text ever become markup, it could still run nothing and reach nothing.
  const policy = `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; img-src data:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="icon" href="data:,">
<title>${escapeHtml(data.headline)} · webmcp-proof</title>
<style>${style}</style>
<div id="report"><pre class="plain">${escapeHtml(plainText(data))}</pre></div>
<script id="${DATA_ID}" type="application/json">${JSON.stringify(data, forPage).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</html>
`;
};
