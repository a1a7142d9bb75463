import type { DiagnosticCode } from '../../../model/records.ts';
import type { Issue, Rule } from '../rule.ts';

const FIXES: Partial<Record<DiagnosticCode, string>> = {
  registration_rejected: 'Give each tool a description and a name of its own, made of letters, digits, _, - and dots.',
  form_incomplete: 'Give the form both toolname and tooldescription.',
  frame_not_allowed: 'Add allow="tools" to the iframe.',
  blocked_by_policy: 'Allow "tools" in the Permissions-Policy header.',
  origin_agent_cluster: 'Remove the header Origin-Agent-Cluster: ?0.',
  legacy_api: 'Register on document.modelContext.',
  polyfill_only: "Register on the browser's own document.modelContext, or use a polyfill that forwards to it.",
};

export const registrationFailed: Rule = {
  summary: 'The page tried to offer a tool that no agent can see.',
  severity: 'error',
  fix: 'Await registerTool and look at its error.',
  judge: ({ diagnostics, subjects }) =>
    diagnostics.flatMap(({ code, message, tool, source }): Issue[] => {
      const fix = FIXES[code];
      // A page may use the old API beside the new one, for older browsers.
      const offered = subjects.some((subject) => tool === undefined || subject.tool.name === tool);
      if (!fix || (offered && (code === 'legacy_api' || code === 'polyfill_only'))) return [];
      return [{ message, fix, source, toolName: tool }];
    }),
};
