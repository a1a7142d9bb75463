// Reads how many records the server holds, for drills and evals.
import type { Page } from '../browser/types.ts';
import { formatPath, type Path, valueAt } from '../model/path.ts';
import { resolveReferences, resolveText } from '../model/references.ts';
import { outcomeProblem } from '../semantics/outcome.ts';
import { checkError, environmentError, usageError } from '../util/errors.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { show } from '../util/text.ts';
import { linkedUrl } from './steps/load.ts';
import type { StepOptions } from './steps/runner.ts';

/** Where a count comes from: `url` or `tool`. Both `url` and `input` may hold references. */
export interface CountSource {
  url?: string;
  tool?: string;
  input?: JsonObject;
  /** Where the number or the list is in the answer. */
  path: Path;
  /** A setting as its user writes it, for messages. */
  nameOf(key: 'url' | 'tool' | 'path'): string;
}

export interface Count {
  value: number;
  /** The requests that it took, as `METHOD URL`; empty if a tool answered from the page's memory. */
  asked: string[];
}

/** Databases give counts as text. */
function numberIn(value: Json | undefined): number | undefined {
  if (Array.isArray(value)) return value.length;
  if (typeof value === 'string' && /^\d+$/.test(value.trim())) return Number(value);
  return typeof value === 'number' ? value : undefined;
}

export function countIn(answer: Json, from: string, { path, nameOf }: CountSource): number {
  const count = numberIn(valueAt(answer, path));
  if (count !== undefined) return count;
  const fitting = Object.entries(isObject(answer) ? answer : {}).find(([, item]) => numberIn(item) !== undefined);
  const advice = `Say where it is with ${nameOf('path')}${fitting ? `, such as ${fitting[0]}` : ''}.`;
  const fact = `${from} gave ${show(answer, 120)}, which has no number or list at ${formatPath(path) || 'its top'}.`;
  throw usageError('invalid_count', `${fact} ${advice}`);
}

async function countByUrl(page: Page, url: string, source: CountSource, timeoutMs?: number): Promise<Count> {
  const { status, body } = await page.request({ url, timeoutMs, headers: { 'cache-control': 'no-cache' } });
  if (status < 400) return { value: countIn(body, url, source), asked: [`GET ${url}`] };
  const fact = `The count at ${url} answered ${status}.`;
  if (status === 401 || status === 403) {
    const advice = `Check the log-in. If the page sends a token of its own, use ${source.nameOf('tool')}.`;
    throw environmentError('count_unavailable', `${fact} ${advice}`);
  }
  if (status < 500 && status !== 429) throw usageError('invalid_count', `${fact} Check ${source.nameOf('url')}.`);
  throw environmentError('count_unavailable', `${fact} Try again once the site is up.`);
}

export async function readCount(page: Page, source: CountSource, options: StepOptions): Promise<Count> {
  const { url, tool = '', input = {} } = source;
  const { scope = {}, baseUrl = page.url(), timeoutMs, waitMs } = options;
  if (url) return countByUrl(page, linkedUrl(resolveText(url, scope), baseUrl), source, timeoutMs);
  // Not `call`, which would queue behind the call that is being counted.
  const started = await page.start(tool, resolveReferences(input, scope) as JsonObject, { timeoutMs, waitMs });
  const call = await started.result({ timeoutMs });
  const problem = outcomeProblem(call);
  if (problem) throw checkError('count_unavailable', `The count could not be read: ${problem.message}`);
  const asked = call.effects.flatMap((effect) =>
    effect.kind === 'request' ? [`${effect.method} ${effect.url}`] : effect.kind === 'socket' ? [effect.url] : [],
  );
  return { value: countIn(call.value, tool, source), asked };
}
