import { z } from 'zod';
import { json, scalar, text } from '../../../config/fields.ts';
import type { Step } from '../../../config/steps.ts';
import { requestExpect } from '../../../config/steps-expect.ts';
import { resolveReferences, resolveText, type Scope } from '../../../model/references.ts';
import { splitMethod } from '../../../model/routes.ts';
import { isSafeMethod } from '../../../semantics/request-class.ts';
import { allowsWriteTo, writeBlocked } from '../../write-policy.ts';
import { as, defineStep, timeout } from '../define.ts';
import { linkedUrl } from '../load.ts';
import type { JudgeContext } from '../types.ts';

const schema = z
  .strictObject({
    request: text.describe('A URL, with the method before it unless that is GET'),
    headers: z.record(z.string(), scalar).optional(),
    body: json.optional().describe('Text is sent as it is, anything else as JSON'),
    form: z.record(z.string(), scalar).optional().describe('Fields to send as a form'),
    as,
    timeout,
    expect: requestExpect.optional(),
  })
  .refine(({ body, form }) => body === undefined || !form, 'A request has a body or a form, not both. Remove one.');

/** The method of a `request` step, and its URL as written. */
export function requestLineOf({ request, body, form }: Step): [method: string, url: string] {
  const [method = body === undefined && !form ? 'GET' : 'POST', url] = splitMethod(String(request));
  return [method, url];
}

function resolveFields(fields: Record<string, unknown>, scope: Scope): [string, string][] {
  return Object.entries(fields).map(([name, value]) => [name, resolveText(String(value), scope)]);
}

function contentOf(
  { body, form }: z.output<typeof schema>,
  { scope, redactor }: JudgeContext,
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

export const request = defineStep(schema, async (step, context) => {
  const { page, scope, timeoutMs, redactor } = context;
  const content = contentOf(step, context);
  const [method, place] = requestLineOf(step);
  const given = resolveFields(step.headers ?? {}, scope).map(([name, value]) => [name.toLowerCase(), value]);
  const headers = { ...(content && { 'content-type': content.type }), ...Object.fromEntries(given) };
  redactor.learn(headers);
  const url = linkedUrl(resolveText(place, scope), context.baseUrl);
  // It leaves from Node.js, where the page's write policy cannot stop it.
  if (!isSafeMethod(method) && !allowsWriteTo(context.writes, url)) throw writeBlocked(method, url);
  return { response: await page.request({ method, url, headers, body: content?.text, timeoutMs }) };
});
