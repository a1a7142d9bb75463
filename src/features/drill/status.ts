// Asks the site's status tool about a key.

import { maskedContent } from '../../draft/content/pattern.ts';
import type { Tool } from '../../model/records.ts';
import { resolveReferences } from '../../model/references.ts';
import { parametersOf } from '../../schema/flatten.ts';
import { keyParameterOf } from '../../semantics/idempotency-keys.ts';
import { usageError } from '../../util/errors.ts';
import { type JsonObject, sortKeys } from '../../util/json.ts';
import { answerOfCall } from './answer.ts';
import { holdsKey } from './format.ts';
import type { ScenarioContext } from './scenario-context.ts';
import type { Answer, DrillContext } from './types.ts';

/** The key goes into the parameters that hold it in the write, or else into the one that is made for it. */
function inputFor({ name, inputSchema }: Tool, { settings, nameOf }: DrillContext): JsonObject {
  if (settings.statusParams) return settings.statusParams;
  const names = parametersOf(inputSchema);
  const keyed = Object.entries(settings.params ?? {}).filter(([, value]) => holdsKey(value));
  const shared = keyed.filter(([parameter]) => !names.length || names.includes(parameter));
  if (shared.length || !names.length) return Object.fromEntries(shared);
  const parameter = keyParameterOf(inputSchema);
  if (parameter) return { [parameter]: keyed.find(([, value]) => typeof value === 'string')?.[1] ?? '${key}' };
  const advice = `Set ${nameOf('statusParams')}, like {"${names[0]}": "\${key}"}.`;
  throw usageError('usage', `Which parameter of ${name} takes the key? ${advice}`);
}

/** `masked` is the answer without the key, times and trace ids, so that answers about different keys can be compared. */
export async function askStatus(context: ScenarioContext, key: string): Promise<Answer & { masked: string }> {
  const { page, drill, timeline } = context;
  const { statusTool = '' } = drill.settings;
  const { timeoutMs, waitMs } = drill.options;
  await context.returnToPage(statusTool);
  const written = inputFor(await page.findTool(statusTool, { waitMs }), drill);
  const input = resolveReferences(written, { ...context.scope, key }) as JsonObject;
  const call = await page.call(statusTool, input, { timeoutMs });
  timeline.calls.push(call);
  const answer = answerOfCall(call, drill);
  return { ...answer, masked: maskedContent(sortKeys([call.status, answer.value]), new Set([key])) };
}
