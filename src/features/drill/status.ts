// Asks the site's status tool about a key.

import type { Tool } from '../../model/records.ts';
import { resolveReferences } from '../../model/references.ts';
import { parametersOf } from '../../schema/flatten.ts';
import { usageError } from '../../util/errors.ts';
import { type JsonObject, stableJson } from '../../util/json.ts';
import { answerOfCall } from './answer.ts';
import { holdsKey } from './format.ts';
import type { ScenarioContext } from './scenario-context.ts';
import type { Answer, DrillContext } from './types.ts';

/** The key goes into the parameter that holds it in the write, or else into the only one. */
function inputFor({ name, inputSchema }: Tool, { settings, nameOf }: DrillContext): JsonObject {
  if (settings.statusParams) return settings.statusParams;
  const names = parametersOf(inputSchema);
  const keyed = Object.entries(settings.params ?? {}).filter(([, value]) => holdsKey(value));
  const shared = keyed.filter(([parameter]) => !names.length || names.includes(parameter));
  if (shared.length || !names.length) return Object.fromEntries(shared);
  const required = Array.isArray(inputSchema.required) && inputSchema.required.length ? inputSchema.required : names;
  const [written = '${key}'] = keyed.map(([, value]) => value).filter((value) => typeof value === 'string');
  if (required.length === 1) return { [String(required[0])]: written };
  const example = `{"${names[0]}": "\${key}"}`;
  throw usageError(
    'usage',
    `Which parameter of ${name} takes the key? Set ${nameOf('statusParams')}, like ${example}.`,
  );
}

/** `gist` is the answer without the key, so that answers about different keys can be compared. */
export async function askStatus(context: ScenarioContext, key: string): Promise<Answer & { gist: string }> {
  const { page, drill, timeline } = context;
  const { statusTool = '' } = drill.settings;
  const { timeoutMs, waitMs } = drill.options;
  await context.returnToPage(statusTool);
  const written = inputFor(await page.findTool(statusTool, { waitMs }), drill);
  const input = resolveReferences(written, { ...context.scope, key }) as JsonObject;
  const call = await page.call(statusTool, input, { timeoutMs });
  timeline.calls.push(call);
  const answer = answerOfCall(call, drill);
  return { ...answer, gist: stableJson([call.status, answer.value]).replaceAll(key, '') };
}
