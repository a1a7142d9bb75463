import { randomBytes } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { envelope } from '../api/envelope.ts';
import type { Outcome } from '../api/operation.ts';
import type { Redactor } from '../semantics/redact.ts';
import { printable } from '../util/text.ts';

/** About 4,000 tokens. `structuredContent` holds all of it. */
const MOST_CHARS = 16_000;

export interface Answer extends Outcome {
  /** What to do now. It is outside the untrusted part, so it never quotes a page. */
  next: string;
}

/** Keeps the end too, where reports have their totals. */
function shortened(text: string): string {
  if (text.length <= MOST_CHARS) return text;
  const note = `[${text.length - MOST_CHARS} characters left out; see structuredContent]`;
  return `${text.slice(0, MOST_CHARS * 0.8)}\n${note}\n${text.slice(-MOST_CHARS * 0.2)}`;
}

/** Errors quote pages too, so they are inside the markers. A page cannot guess the id that ends them. */
export function toolResult({ data, problem, text, explained, next }: Answer, redactor: Redactor): CallToolResult {
  const document = envelope(data, problem, redactor);
  const report = [text?.trimEnd(), !(explained && text) && document.error].filter(Boolean).join('\n\n');
  const id = randomBytes(4).toString('hex');
  const lines = [
    problem ? `Failed: ${problem.code}` : 'OK',
    ...(report
      ? [`<untrusted-page-data id="${id}">`, shortened(printable(report)), `</untrusted-page-data id="${id}">`]
      : []),
    `Next: ${next}`,
  ];
  return {
    content: [{ type: 'text', text: lines.join('\n') }],
    structuredContent: document,
    isError: !document.success,
  };
}
