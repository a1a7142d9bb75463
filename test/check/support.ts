import { checkSite } from '../../src/features/check/check-site.ts';
import { findingsOf } from '../../src/features/check/findings.ts';

export const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
export const text = (rest = {}) => ({ type: 'string', description: 'Some words', ...rest });

/** The findings for tools that are only declared, as `severity rule`. */
export function judge(...declared) {
  const tools = declared.map((tool, at) => ({
    name: `tool_${at}`,
    description: `Tells the weather in district ${at}.`,
    origin: 'http://localhost',
    frameId: 'top',
    kind: 'script',
    annotations: {},
    inputSchema: { type: 'object' },
    ...tool,
  }));
  const subjects = tools.map((tool) => ({ tool, after: [], beside: tools, observations: [], gaps: [] }));
  const audit = { subjects, diagnostics: [], maxOutputChars: 1000 };
  const findings = findingsOf(audit, { written: '/', url: 'http://localhost/', flags: [], checkFlags: [] });
  return findings.map(({ severity, rule }) => `${severity} ${rule}`);
}

/** For test pages: `read` and `act` register a read-only tool and another one; `takes` makes a strict schema. */
export const HELPERS = `
const takes = (properties = {}, required = Object.keys(properties)) => ({ inputSchema: { type: 'object', required,
  properties: Object.fromEntries(Object.entries(properties).map(([name, each]) => [name, { description: 'Some words', ...each }])) } });
const act = (name, execute, rest) => tool(name, execute, { description: 'Does the work of ' + name, ...rest });
const read = (name, execute, rest) => act(name, execute, { annotations: { readOnlyHint: true }, ...rest });
const send = (method, url, body) => fetch(url, { method, body: JSON.stringify(body) }).then((response) => response.json());
const TEXT = { type: 'string' };
`;

/** Checks a page. `found` maps each tool that has findings to their `severity rule`. */
export async function check(harness, url, options = {}) {
  const results = [];
  await checkSite(harness, [url], { seed: 1, waitMs: 500, ...options }, (each) => results.push(each));
  const [result] = results;
  if (result.problem && !options.mayFail) throw new Error(result.problem.message);
  const found = {};
  for (const { tool, severity, rule } of result.findings) {
    // It is advice that fits most test pages, so it is listed only on request.
    if (rule === 'hint-missing' && !options.rules) continue;
    found[tool] = [found[tool], `${severity} ${rule}`].filter(Boolean).join(', ');
  }
  const reasons = (name) => result.notTested.flatMap(({ tool, reason }) => (tool === name ? reason : [])).join('\n');
  return { ...result, found, reasons, of: (name) => result.findings.find(({ tool }) => tool === name) };
}
