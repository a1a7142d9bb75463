import type { RequestChecks } from '../../../config/steps-expect.ts';
import { asksForText, hasFields, resolvePattern } from '../../../model/match.ts';
import type { Path } from '../../../model/path.ts';
import type { RequestEffect } from '../../../model/records.ts';
import { resolveText } from '../../../model/references.ts';
import { matchesRoute } from '../../../model/routes.ts';
import { parseBody } from '../../../semantics/request-body.ts';
import { type Json, tryParseJson } from '../../../util/json.ts';
import { LIMITS } from '../../../util/limits.ts';
import { plural } from '../../../util/text.ts';
import type { FailedCheck, JudgeContext, Observation } from '../types.ts';
import { compare, type Expectation } from './compare.ts';
import { compareCount, effectsOf, incomplete } from './effects.ts';

const requestsOf = (seen: Observation): RequestEffect[] =>
  effectsOf(seen).filter((effect) => effect.kind === 'request');

/** The body as the pattern asks for it: as text, as JSON, or as the fields of a form. */
function bodyFor(pattern: Json, body: string | undefined): Json | undefined {
  if (body === undefined || asksForText(pattern)) return body;
  const { format, value } = parseBody(body);
  return format === 'text' ? (tryParseJson(body) ?? Object.fromEntries(new URLSearchParams(body))) : value;
}

function judgeBody(
  route: string,
  { body }: RequestEffect,
  pattern: Json,
  at: Path,
  context: JudgeContext,
): FailedCheck[] {
  const wanted = resolvePattern(pattern, context.scope);
  const failures = compare(`${route} sent`, bodyFor(wanted, body), pattern, at, context);
  // The start of a body can show that it holds something, but not that it lacks something.
  const isCut = body?.endsWith('…') && body.length >= LIMITS.bodyChars - 1;
  if (!isCut || (!failures.length && !/"\$(absent|not|exact|length)":/.test(JSON.stringify(wanted)))) return failures;
  const limit = plural(LIMITS.bodyChars, 'character');
  return [
    { at, message: `${route} sent a body longer than the ${limit} that a record holds, so it cannot be judged.` },
  ];
}

function judgeRoute(seen: Observation, written: string, checks: RequestChecks, context: JudgeContext): FailedCheck[] {
  const { count = { $gte: 1 }, status, body } = checks;
  const at = (key: string): Path => ['expect', 'requests', written, key];
  const [route, all] = [resolveText(written, context.scope), requestsOf(seen)];
  const fitting = all.filter(({ method, url, operation }) => matchesRoute(route, method, url, operation));
  const fact = `${seen.subject} made ${plural(fitting.length, 'request')} to ${route}`;
  const listed = fitting.length ? fitting : all;
  return [
    ...compareCount({ fact, count: fitting.length, listed }, count, at('count'), context),
    ...fitting.flatMap((request) => [
      ...compare(`${route} got the status`, request.status, status, at('status'), context),
      ...(body === undefined ? [] : judgeBody(route, request, body, at('body'), context)),
    ]),
  ];
}

export const requests: Expectation = ({ requests: wanted }, seen, context) => {
  if (wanted === undefined) return [];
  const all = requestsOf(seen);
  const fact = `${seen.subject} made ${plural(all.length, 'request')}`;
  const failures = hasFields(wanted)
    ? Object.entries(wanted as Record<string, Json>).flatMap(([route, checks]) =>
        judgeRoute(seen, route, hasFields(checks) ? (checks as RequestChecks) : { count: checks }, context),
      )
    : compareCount({ fact, count: all.length, listed: all }, wanted as Json, ['expect', 'requests'], context);
  return [...incomplete(seen, 'requests'), ...failures];
};
