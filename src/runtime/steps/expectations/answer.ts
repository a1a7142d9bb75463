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

/** The fields of a call record that are matched directly. */
export const answer: Expectation = (expect, { call }, context) =>
  (Object.keys(LEADS) as (keyof typeof LEADS)[]).flatMap((key) => {
    if (!call) return [];
    const failures = compare(`${call.toolName} ${LEADS[key]}`, call[key], expect[key], ['expect', key], context);
    const [first] = failures;
    if (first && key === 'output' && !sameJson(call.output, call.value)) {
      first.message += '\nThe output has an MCP-style wrapper; "value:" matches what is inside it.';
    } else if (first && first.actual === undefined) {
      first.message += `\nThe whole ${key}: ${show(context.redactor.value(call[key]))}`;
    }
    return failures;
  });
