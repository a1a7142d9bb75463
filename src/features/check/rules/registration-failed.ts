import type { Audit } from '../../../explore/audit.ts';
import type { Diagnostic, DiagnosticCode } from '../../../model/records.ts';
import type { Issue, Rule } from '../rule.ts';

const FIXES: Partial<Record<DiagnosticCode, string>> = {
  registration_rejected: 'Fix the cause that the error names.',
  form_incomplete: 'Give the form both toolname and tooldescription.',
  frame_not_allowed: 'Add allow="tools" to the iframe.',
  blocked_by_policy: 'Allow "tools" in the Permissions-Policy header.',
  origin_agent_cluster: 'Remove the header Origin-Agent-Cluster: ?0.',
  polyfill_only: "Register on the browser's own document.modelContext, or use a polyfill that forwards to it.",
};

const MIGRATION = [
  'For registerTool(tool), or each tool of provideContext({ tools }), write:',
  'const registration = new AbortController();',
  'await document.modelContext?.registerTool(tool, { signal: registration.signal });',
  'For unregisterTool(name) and clearContext(), write: registration.abort();',
  'execute(input, { signal }) no longer gets requestUserInteraction: ask the user directly.',
];

function legacyIssues({ message, source, tools }: Diagnostic, { subjects }: Audit): Issue[] {
  // With no tools at all, and none shown to be lost, no-tools quotes this diagnostic.
  if (!tools && !subjects.length) return [];
  const tested = subjects.some(({ tool }) => tool.legacyApi);
  const flag = tested ? 'This run saw them only because of --legacy-api.' : 'Pass --legacy-api to test them anyway.';
  const fix = 'Move to document.modelContext as shown, or update the library that registers the tools.';
  if (!tools) return [{ message, source, severity: 'warning', evidence: MIGRATION, fix }];
  return [{ message: `${message} ${flag}`, source, evidence: MIGRATION, fix, explains: 'no-tools' }];
}

export const registrationFailed: Rule = {
  summary: 'The page tried to offer a tool that no agent can see.',
  severity: 'error',
  fix: 'Await registerTool and log its error.',
  judge: (audit) =>
    audit.diagnostics.flatMap((diagnostic): Issue[] => {
      const { code, message, tool, source, fix = FIXES[code] } = diagnostic;
      if (code === 'legacy_api') return legacyIssues(diagnostic, audit);
      // A polyfill beside working tools may be there for other browsers.
      if (!fix || (code === 'polyfill_only' && audit.subjects.length)) return [];
      return [{ message, fix, source, toolName: tool }];
    }),
};
