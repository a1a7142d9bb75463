import type { Rule } from '../rule.ts';

export const noTools: Rule = {
  summary: 'The page offers no tools.',
  severity: 'error',
  fix: 'Check the URL. For tools behind a log-in pass --storage-state, and for tools that register late --wait MS.',
  // If a blocked request kept the page from loading, it may have tools after all.
  judge: ({ subjects, diagnostics, blockedAtLoad }) =>
    subjects.length || blockedAtLoad
      ? []
      : [{ message: 'The page offers no tools.', evidence: diagnostics.slice(0, 5).map(({ message }) => message) }],
};
