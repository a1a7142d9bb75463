import { duration, listOf, plural } from '../../../util/text.ts';
import { watchRegistrations } from '../life-cycle/registrations.ts';
import type { Rule } from '../rule.ts';

const LATE_MS = 1_800;

export const toolsLate: Rule = {
  summary: 'Tools are registered seconds after the page is usable.',
  severity: 'warning',
  fix: 'Register tools as the view renders, and wait for their data or code inside execute().',
  async experiment(page) {
    const late = (await watchRegistrations(page)).arrivals.filter(({ usableMs }) => usableMs >= LATE_MS);
    const [first] = late;
    if (!first) return [];
    const names = late.map(({ tool }) => tool.name);
    const missed = names.filter((name) => !page.subjects.some(({ tool }) => tool.name === name));
    const delay = `Registered about ${duration(first.usableMs)} after the page had rendered: ${listOf(names, 8)}`;
    const untested = `Too late to be tested: ${listOf(missed, 8)}. Pass --wait 10000 to test them.`;
    return [
      {
        message: `An agent that lists tools as soon as the page is usable misses ${plural(names.length, 'tool')}.`,
        evidence: missed.length ? [delay, untested] : [delay],
        source: first.tool.source,
        // Where no tool came in time, this is why.
        ...(!page.subjects.length && { severity: 'error' as const, explains: 'no-tools' }),
      },
    ];
  },
};
