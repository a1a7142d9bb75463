// The SDK drops settings that a model does not take. A dry request shows which ones remain, before anything is paid for.
import { type Path, valueAt } from '../../../model/path.ts';
import { usageError } from '../../../util/errors.ts';
import type { Json } from '../../../util/json.ts';
import type { ModelSettings, PlannedModel } from '../result.ts';
import { PROVIDER_CONFIGS } from './providers.ts';

/** Where each API's request body holds a setting. */
const PLACES: Record<keyof ModelSettings, Path[]> = {
  temperature: [['temperature'], ['generationConfig', 'temperature']],
  reasoningEffort: [
    ['reasoning_effort'],
    ['reasoning', 'effort'],
    ['output_config', 'effort'],
    ['generationConfig', 'thinkingConfig', 'thinkingLevel'],
  ],
};

/** The settings that requests to this model will carry. Nothing is sent. */
export async function sentSettings(
  { name, provider, id, endpoint }: PlannedModel,
  asked: ModelSettings,
): Promise<ModelSettings | undefined> {
  if (asked.temperature === undefined && !asked.reasoningEffort) return undefined;
  let body: Json | undefined;
  const fetch = async (_: unknown, init?: RequestInit): Promise<Response> => {
    body = JSON.parse(String(init?.body));
    throw new Error('This is a dry request');
  };
  const client = await PROVIDER_CONFIGS[provider].connect(id, {
    baseURL: endpoint,
    apiKey: undefined,
    variables: {},
    fetch,
  });
  await client
    .generate({ ...asked, prompt: [{ role: 'user', content: [{ type: 'text', text: '.' }] }] })
    .catch(() => {});
  if (body === undefined) {
    throw usageError('usage', `${name} does not take --reasoning-effort ${asked.reasoningEffort}. Try low or high.`);
  }
  const sent = Object.entries(PLACES).flatMap(([setting, paths]) =>
    paths.flatMap((path) => valueAt(body as Json, path) ?? []).map((value) => [setting, value]),
  );
  return Object.fromEntries(sent);
}
