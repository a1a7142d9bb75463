import { statSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { readText } from '../../../config/read-text.ts';
import type { Redactor } from '../../../semantics/redact.ts';
import { environmentError, usageError } from '../../../util/errors.ts';
import { didYouMean } from '../../../util/suggest.ts';
import { type PlannedModel, PROVIDERS, type Provider } from '../result.ts';
import { PROVIDER_CONFIGS } from './providers.ts';

/** The providers' variables that are set. */
export type Variables = Readonly<Record<string, string>>;

/** From the environment, or else from `.env` in the working folder. The redactor learns every key. */
export function readVariables(redactor: Redactor): Variables {
  const saved = statSync('.env', { throwIfNoEntry: false })?.isFile() ? parseEnv(readText('.env')) : {};
  const variables: Record<string, string> = {};
  for (const { keyVariables, endpointVariables, otherVariables = [] } of Object.values(PROVIDER_CONFIGS)) {
    for (const name of [...endpointVariables, ...keyVariables, ...otherVariables]) {
      const value = (process.env[name] || (saved as Record<string, string>)[name])?.trim();
      if (!value) continue;
      variables[name] = value;
      if (keyVariables.includes(name)) redactor.addSecret(value);
    }
  }
  return variables;
}

/** Reads `PROVIDER:ID`. A name without a provider goes to `fallback`, or to Google if it is one of Google's. */
function parseModel(written: string, fallback: Provider | undefined): { provider: Provider; id: string } {
  const [prefix = '', ...rest] = written.split(':');
  const named = rest.length ? PROVIDERS.find((known) => known === prefix) : undefined;
  const provider = named ?? fallback ?? (/^gemini[^:]*$/.test(written) ? 'google' : undefined);
  const id = named ? rest.join(':') : written;
  if (provider && id.trim()) return { provider, id };
  throw usageError(
    'invalid_model',
    `"${written}" is not a model.${named ? '' : didYouMean(prefix, PROVIDERS)} ` +
      `Write PROVIDER:ID, where PROVIDER is one of ${PROVIDERS.join(', ')}.`,
  );
}

function endpointOf(provider: Provider, given: string | undefined, variables: Variables): string {
  const { endpoint, endpointVariables } = PROVIDER_CONFIGS[provider];
  const endpointVariable = endpointVariables.find((name) => variables[name]);
  let written = given ?? (endpointVariable && variables[endpointVariable]) ?? endpoint;
  if (written === undefined) {
    throw usageError(
      'missing_base_url',
      `${provider} needs its server's address: --base-url http://127.0.0.1:8080/v1.`,
    );
  }
  // Ollama's own variable is often just a host, or a host and a port.
  if (provider === 'ollama' && !written.includes('://')) {
    written = `http://${written}${/:\d+|\//.test(written) ? '' : ':11434'}`;
  }
  const url = URL.canParse(written) ? new URL(written) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw usageError(
      'invalid_base_url',
      `${given === undefined ? endpointVariable : 'The base URL'} must be an address like http://127.0.0.1:8080/v1, ` +
        `without a user or a query. A key belongs in ${PROVIDER_CONFIGS[provider].keyVariables[0]}.`,
    );
  }
  if (endpoint && provider !== 'ollama' && url.href === new URL('/', endpoint).href) return endpoint;
  const path = url.pathname.replace(/(\/chat\/completions)?\/*$/, '');
  return url.origin + (path || (provider === 'ollama' ? '/v1' : ''));
}

export interface ModelChoice {
  model: string;
  baseUrl?: string;
  /** It plays the user or judges, and is not under test. */
  auxiliary?: boolean;
}

/**
 * `baseUrl` is for the OpenAI-compatible models among them, or else for the providers under test. An auxiliary model of
 * another provider keeps its own endpoint, so that its key goes nowhere else.
 */
export function chooseModels(
  choices: readonly ModelChoice[],
  { baseUrl, fallback, variables }: { baseUrl?: string; fallback?: Provider; variables: Variables },
): PlannedModel[] {
  const parsed = choices.map((choice) => ({
    ...parseModel(choice.model, fallback),
    own: choice.baseUrl,
    auxiliary: choice.auxiliary,
  }));
  const tested = parsed.filter(({ auxiliary }) => !auxiliary);
  const anyCompatible = parsed.some(({ provider }) => provider === 'openai-compatible');
  const models = parsed.map(({ provider, id, own }): PlannedModel => {
    const given = (anyCompatible ? provider === 'openai-compatible' : tested.some((each) => each.provider === provider))
      ? baseUrl
      : undefined;
    const endpoint = endpointOf(provider, given ?? own, variables);
    const customEndpoint = endpoint.replace(/\/responses$/, '') !== PROVIDER_CONFIGS[provider].endpoint;
    return { name: `${provider}:${id}`, provider, id, endpoint, customEndpoint };
  });
  const duplicate = models.find(
    (model, at) => !parsed[at]?.auxiliary && models.findIndex(({ name }) => name === model.name) < at,
  );
  if (duplicate) throw usageError('invalid_model', `${duplicate.name} is named twice. For more trials, raise --runs.`);
  return models;
}

export function keyFor({ name, provider, customEndpoint }: PlannedModel, variables: Variables): string | undefined {
  const { keyVariables, needsKey } = PROVIDER_CONFIGS[provider];
  const key = keyVariables.map((variable) => variables[variable]).find(Boolean);
  if (key || !needsKey || customEndpoint) return key;
  throw environmentError('missing_key', `${name} needs a key. Set ${keyVariables.join(' or ')}, or put it in .env.`);
}
