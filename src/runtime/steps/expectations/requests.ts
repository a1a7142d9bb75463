import type { RequestChecks } from '../../../config/steps-expect.ts';
import { isConstraint, resolvePattern } from '../../../model/match.ts';
import type { RequestEffect } from '../../../model/records.ts';
import { resolveText } from '../../../model/references.ts';
import { matchesRoute } from '../../../model/routes.ts';
import { parseBody } from '../../../semantics/request-body.ts';
import { isObject, type Json, tryParseJson } from '../../../util/json.ts';
import { plural } from '../../../util/text.ts';
import type { FailedCheck, JudgeContext } from '../types.ts';
import { compare, type Expectation } from './compare.ts';
import { compareCount, effectsOf, incomplete } from './effects.ts';

const hasParts = (value: unknown): boolean => isObject(value) && !isConstraint(value);

/** The body as the pattern asks for it: as text, as JSON, or as the fields of a form. */
function bodyOf({ body }: RequestEffect, pattern: Json): Json | undefined {
  if (body === undefined || asksForText(pattern)) return body;
  const { format, value } = parseBody(body);
  return format === 'text' ? (tryParseJson(body) ?? Object.fromEntries(new URLSearchParams(body))) : value;
}

function asksForText(pattern: Json | undefined): boolean {
  if (!isConstraint(pattern)) return typeof pattern === 'string';
  return '$contains' in pattern || '$pattern' in pattern || asksForText(pattern.$not);
}

function judgeRoute(
  subject: string,
  all: RequestEffect[],
  route: string,
  checks: RequestChecks,
  context: JudgeContext,
): FailedCheck[] {
  const { count = { $gte: 1 }, status, body } = checks;
  const at = ['expect', 'requests', route];
  const resolved = resolveText(route, context.scope);
  const fitting = all.filter(({ method, url, operation }) => matchesRoute(resolved, method, url, operation));
  const told = `${subject} made ${plural(fitting.length, 'request')} to ${resolved}`;
  return [
    ...compareCount(
      { told, count: fitting.length, listed: fitting.length ? fitting : all },
      count,
      [...at, 'count'],
      context,
    ),
    ...fitting.flatMap((request) => [
      ...(status === undefined
        ? []
        : compare(`${resolved} got the status`, request.status, status, [...at, 'status'], context)),
      ...(body === undefined
        ? []
        : compare(
            `${resolved} sent`,
            bodyOf(request, resolvePattern(body, context.scope)),
            body,
            [...at, 'body'],
            context,
          )),
    ]),
  ];
}

export const requests: Expectation = ({ requests: wanted }, seen, context) => {
  if (wanted === undefined) return [];
  const all = effectsOf(seen).filter((effect) => effect.kind === 'request');
  const told = `${seen.subject} made ${plural(all.length, 'request')}`;
  const failures = hasParts(wanted)
    ? Object.entries(wanted as Record<string, Json>).flatMap(([route, checks]) =>
        judgeRoute(seen.subject, all, route, hasParts(checks) ? (checks as RequestChecks) : { count: checks }, context),
      )
    : compareCount({ told, count: all.length, listed: all }, wanted as Json, ['expect', 'requests'], context);
  return [...incomplete(seen, 'requests'), ...failures];
};
