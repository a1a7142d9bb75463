import { listOf } from '../../../util/text.ts';
import type { Rule } from '../rule.ts';

export const noTools: Rule = {
  summary: 'The page offers no tools.',
  severity: 'error',
  fix: 'Check the URL. For tools behind a log-in pass --storage-state, and for tools that register late --wait MS.',
  judge({ subjects, diagnostics, blockedAtLoad, missingScripts = [] }) {
    // If a blocked request kept the page from loading, it may have tools after all.
    if (subjects.length || blockedAtLoad) return [];
    const evidence = diagnostics.slice(0, 5).map(({ message }) => message);
    if (missingScripts.length) evidence.push(`It could not load ${listOf(missingScripts, 3)}, which may be the cause`);
    return [{ message: 'The page offers no tools.', evidence }];
  },
};
