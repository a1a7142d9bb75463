import type { StepOf } from '../../../config/steps.ts';
import { resolveReferences, resolveText, type Scope } from '../../../model/references.ts';
import { isSafeMethod } from '../../../semantics/request-class.ts';
import { allowsWriteTo, writeBlocked } from '../../write-policy.ts';
import { linkedUrl } from '../load.ts';
import type { Judging, RunStep } from '../types.ts';

function resolveFields(fields: Record<string, unknown>, scope: Scope): [string, string][] {
  return Object.entries(fields).map(([name, value]) => [name, resolveText(String(value), scope)]);
}

function contentOf(
  { body, form }: StepOf<'request'>,
  { scope, redactor }: Judging,
): { type: string; text: string } | undefined {
  redactor.learn(resolveReferences(form ?? body ?? null, scope));
  if (form) {
    return { type: 'application/x-www-form-urlencoded', text: String(new URLSearchParams(resolveFields(form, scope))) };
  }
  if (body === undefined) return undefined;
  const value = resolveReferences(body, scope);
  return typeof value === 'string'
    ? { type: 'text/plain', text: value }
    : { type: 'application/json', text: JSON.stringify(value) };
}

export const request: RunStep<'request'> = async (step, context) => {
  const { page, scope, timeoutMs, redactor } = context;
  const content = contentOf(step, context);
  const [, method = content ? 'POST' : 'GET', place = ''] =
    /^(?:([A-Za-z]+)\s+)?(.*)$/s.exec(step.request.trim()) ?? [];
  const given = resolveFields(step.headers ?? {}, scope).map(([name, value]) => [name.toLowerCase(), value]);
  const headers = { ...(content && { 'content-type': content.type }), ...Object.fromEntries(given) };
  redactor.learn(headers);
  const url = linkedUrl(resolveText(place, scope), context.baseUrl);
  // It leaves from Node.js, where the page's write policy cannot stop it.
  if (!isSafeMethod(method.toUpperCase()) && !allowsWriteTo(context.writes, url)) throw writeBlocked(method, url);
  return {
    response: await page.request({ method: method.toUpperCase(), url, headers, body: content?.text, timeoutMs }),
  };
};
