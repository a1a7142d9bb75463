import { sameJson } from '../../../util/json.ts';
import { show } from '../../../util/text.ts';
import { compare, type Expectation } from './compare.ts';

const LEADS = {
  output: 'returned',
  value: 'returned',
  error: 'gave the error',
  durationMs: 'has durationMs',
  outcomeUnknown: 'has outcomeUnknown',
} as const;

/** The fields of a call record that are matched as they stand. */
export const answer: Expectation = (expect, { call }, judging) =>
  (Object.keys(LEADS) as (keyof typeof LEADS)[]).flatMap((key) => {
    const pattern = expect[key];
    if (!call || pattern === undefined) return [];
    const misses = compare(`${call.toolName} ${LEADS[key]}`, call[key], pattern, ['expect', key], judging);
    const [first] = misses;
    if (first && key === 'output' && !sameJson(call.output, call.value)) {
      first.message += '\nThe output has an MCP-style wrapper; "value:" matches what is inside it.';
    } else if (first && first.actual === undefined) {
      first.message += `\nThe whole ${key}: ${show(judging.redactor.value(call[key]))}`;
    }
    return misses;
  });
