// Asks the server how many there are.
import type { Page } from '../../browser/types.ts';
import { parsePath, valueAt } from '../../model/path.ts';
import { resolveReferences, resolveText, type Scope } from '../../model/references.ts';
import { outcomeProblem } from '../../semantics/outcome.ts';
import { checkError, environmentError, usageError } from '../../util/errors.ts';
import { isObject, type Json, type JsonObject } from '../../util/json.ts';
import { show } from '../../util/text.ts';
import type { DrillContext } from './types.ts';

export interface Count {
  value: number;
  /** What a count tool sent to find out, as `METHOD URL`; empty if it answered from the page's memory. */
  asked: string[];
}

/** Databases give counts as text. */
function numberIn(value: Json | undefined): number | undefined {
  if (Array.isArray(value)) return value.length;
  if (typeof value === 'string' && /^\d+$/.test(value.trim())) return Number(value);
  return typeof value === 'number' ? value : undefined;
}

function countIn(answer: Json, source: string, { settings: { countPath }, nameOf }: DrillContext): number {
  const count = numberIn(valueAt(answer, parsePath(countPath ?? '')));
  if (count !== undefined) return count;
  const fitting = Object.entries(isObject(answer) ? answer : {}).find(([, item]) => numberIn(item) !== undefined);
  const advice = `Say where it is with ${nameOf('countPath')}${fitting ? `, such as ${fitting[0]}` : ''}.`;
  const fact = `${source} gave ${show(answer, 120)}, which has no number or list ${countPath ? `at ${countPath}` : 'at its top'}.`;
  throw usageError('invalid_count', `${fact} ${advice}`);
}

async function countByUrl(page: Page, written: string, course: DrillContext): Promise<Count> {
  const { url: base, timeoutMs } = course.options;
  if (!URL.canParse(written, base)) {
    throw usageError('invalid_url', `${show(written)} is not a valid URL. Write it like /api/orders.`);
  }
  const url = new URL(written, base).href;
  const { status, body } = await page.request({ url, timeoutMs, headers: { 'cache-control': 'no-cache' } });
  if (status < 400) return { value: countIn(body, url, course), asked: [`GET ${url}`] };
  const fact = `The count at ${url} answered ${status}.`;
  if (status === 401 || status === 403) {
    const advice = `Check the log-in. If the page sends a token of its own, use ${course.nameOf('countTool')}.`;
    throw environmentError('count_unavailable', `${fact} ${advice}`);
  }
  if (status < 500 && status !== 429) throw usageError('invalid_count', `${fact} Check ${course.nameOf('countUrl')}.`);
  throw environmentError('count_unavailable', `${fact} Try again once the site is up.`);
}

export async function readCount(page: Page, course: DrillContext, scope: Scope): Promise<Count> {
  const { countUrl, countTool = '', countParams = {} } = course.settings;
  if (countUrl) return countByUrl(page, resolveText(countUrl, scope), course);
  const { timeoutMs, waitMs } = course.options;
  // Not `call`, which would wait its turn behind the attempt that is being counted.
  const started = await page.start(countTool, resolveReferences(countParams, scope) as JsonObject, {
    timeoutMs,
    waitMs,
  });
  const call = await started.result({ timeoutMs });
  const problem = outcomeProblem(call);
  if (problem) throw checkError('count_unavailable', `The count could not be read: ${problem.message}`);
  const asked = call.effects.flatMap((effect) =>
    effect.kind === 'request' ? [`${effect.method} ${effect.url}`] : effect.kind === 'socket' ? [effect.url] : [],
  );
  return { value: countIn(call.value, countTool, course), asked };
}
