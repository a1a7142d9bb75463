import type { Rule } from '../rule.ts';

export const noTools: Rule = {
  summary: 'The page offers no tools.',
  severity: 'error',
  fix: 'Check the URL. For tools behind a log-in pass --storage-state, and for tools that come late --wait MS.',
  // A page that we kept from loading in full has not shown that it has none.
  judge: ({ subjects, diagnostics, handicap }) =>
    subjects.length || handicap
      ? []
      : [{ message: 'The page offers no tools.', evidence: diagnostics.slice(0, 5).map(({ message }) => message) }],
};
