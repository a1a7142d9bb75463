// What a case's `result` is compared with. webmcp-evals folds a call's status into that value, and its files rely on it.

import { firstText } from '../../../model/calls.ts';
import { isConstraint } from '../../../model/match.ts';
import { CALL_STATUSES, type CallRecord, type CallStatus } from '../../../model/records.ts';
import { isObject, type Json } from '../../../util/json.ts';
import type { ExpectedCall } from './cases.ts';

export const PENDING_FORM = 'pending form submission';

/** How a call may end. Only a case that says so takes a refusal or a throw. */
export function statusesFor({ status, outcome, result }: ExpectedCall): CallStatus[] {
  if (status) return [status];
  if (outcome) return [...CALL_STATUSES];
  if (result === PENDING_FORM) return ['awaiting_user'];
  const aboutError = isObject(result) && Boolean(result.error || result.isError);
  return aboutError ? ['completed', 'refused', 'failed'] : ['completed', 'awaiting_user'];
}

export const expectsRefusal = ({ status, outcome }: ExpectedCall): boolean => (status ?? outcome) === 'refused';

export function asksForText(pattern: Json): boolean {
  if (!isConstraint(pattern)) return typeof pattern === 'string';
  return '$pattern' in pattern || '$contains' in pattern || pattern.$type === 'string';
}

export function resultFor({ status, output, value, error }: CallRecord, pattern: Json): Json {
  if (status === 'awaiting_user') return PENDING_FORM;
  const text = firstText(output);
  if (status === 'completed') return asksForText(pattern) ? (text ?? value) : value;
  const said = text ?? (status === 'refused' ? JSON.stringify(value) : error);
  return { error: said, isError: true, ...(isObject(value) ? value : {}) };
}
