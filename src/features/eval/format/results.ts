// What a case's `result` is compared with. webmcp-evals folds a call's status into that value, and its files rely on it.

import { isConstraint } from '../../../model/match.ts';
import type { CallRecord, CallStatus } from '../../../model/records.ts';
import { isObject, type Json } from '../../../util/json.ts';
import type { ExpectedCall } from './cases.ts';

export const PENDING_FORM = 'pending form submission';

/** Answers that say that a call did not work, although it completed. */
export const FAILURE_SHAPES: Json = {
  $oneOf: [{ success: false }, { error: { $pattern: '\\S' } }, { $pattern: '(?i)^\\s*error[:\\s]' }],
};

/** How a call may end. Only a case that says so takes a refusal or a throw. */
export function statusesFor({ status, result }: ExpectedCall): CallStatus[] {
  if (status) return [status];
  if (result === PENDING_FORM) return ['awaiting_user'];
  const aboutError = isObject(result) && ('error' in result || 'isError' in result);
  return aboutError ? ['completed', 'refused', 'failed'] : ['completed', 'awaiting_user'];
}

export function asksForText(pattern: Json): boolean {
  if (!isConstraint(pattern)) return typeof pattern === 'string';
  return '$pattern' in pattern || '$contains' in pattern || pattern.$type === 'string';
}

export function resultFor({ status, output, value, error }: CallRecord, pattern: Json): Json {
  if (status === 'awaiting_user') return PENDING_FORM;
  const [first] = isObject(output) && Array.isArray(output.content) ? output.content : [];
  const text = isObject(first) && typeof first.text === 'string' ? first.text : undefined;
  if (status === 'completed') return asksForText(pattern) ? (text ?? value) : value;
  const said = text ?? (status === 'refused' ? JSON.stringify(value) : error);
  return { error: said, isError: true, ...(isObject(value) ? value : {}) };
}
