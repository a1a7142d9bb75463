// OpenAI's two APIs, and the servers that imitate Chat Completions.
import {
  type Client,
  type Connection,
  isNotFound,
  isRejection,
  NO_KEY,
  WEB_IMAGE_TYPES,
  withFallback,
} from './client.ts';

/** The SDK files what a compatible server adds to a reply under this name, and reads Gemini's signatures from it. */
const GATEWAY_NAME = 'google';
const RESPONSES_PATH = /\/responses$/;

/** OpenAI's current models refuse tools on Chat Completions, while most other servers offer nothing else. */
export function usesResponsesApi(baseURL: string): boolean {
  return RESPONSES_PATH.test(baseURL) || /(^|\.)api\.openai\.com$/.test(new URL(baseURL).hostname);
}

async function sdkProvider({
  baseURL,
  apiKey = NO_KEY,
  variables,
  fetch,
}: Connection): Promise<import('@ai-sdk/openai').OpenAIProvider> {
  const { createOpenAI } = await import('@ai-sdk/openai');
  const { OPENAI_ORG_ID: organization, OPENAI_PROJECT_ID: project } = variables;
  return createOpenAI({ baseURL: baseURL.replace(RESPONSES_PATH, ''), apiKey, organization, project, fetch });
}

function responsesClient(id: string, connection: Connection): Client {
  return {
    imageTypes: () => [...WEB_IMAGE_TYPES, 'image/gif'],
    generate: async ({ reasoningEffort, tools, ...request }) =>
      (await sdkProvider(connection)).responses(id).doGenerate({
        ...request,
        // Otherwise this API makes a schema strict, which turns every optional parameter into a required one.
        tools: tools?.map((tool) => ({ ...tool, strict: false })),
        // Reasoning then travels encrypted in the history, which also works for accounts without data retention.
        providerOptions: { openai: { store: false, reasoningEffort } },
      }),
  };
}

function withResponses(chat: Client['generate'], id: string, connection: Connection): Client {
  const responses = responsesClient(id, connection);
  if (usesResponsesApi(connection.baseURL)) return responses;
  // A gateway passes on OpenAI's refusal, which names the other API.
  const needsResponses = (error: unknown): boolean => isRejection(error, /v1\/responses|Responses API/i);
  return withFallback(
    { generate: chat, imageTypes: () => [] },
    responses,
    (error) => needsResponses(error) || isNotFound(error),
  );
}

export async function connectCompatible(id: string, connection: Connection): Promise<Client> {
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  const { baseURL, apiKey, fetch } = connection;
  const model = createOpenAICompatible({ name: GATEWAY_NAME, baseURL, apiKey, fetch, supportsStructuredOutputs: true })(
    id,
  );
  return withResponses(
    async ({ reasoningEffort, ...request }) =>
      model.doGenerate({ ...request, providerOptions: { openaiCompatible: { reasoningEffort } } }),
    id,
    { ...connection, variables: {} },
  );
}

export async function connectOpenAI(id: string, connection: Connection): Promise<Client> {
  // Gemini behind a gateway wants its thought signatures back, which OpenAI's own client would drop.
  if (process.env.OPENAI_PRESERVE_GOOGLE_THOUGHT_SIGNATURES === '1' || /gemini|google/i.test(id)) {
    return connectCompatible(id, { ...connection, apiKey: connection.apiKey ?? NO_KEY });
  }
  const model = (await sdkProvider(connection)).chat(id);
  return withResponses(
    async ({ reasoningEffort, ...request }) =>
      model.doGenerate({ ...request, providerOptions: { openai: { reasoningEffort } } }),
    id,
    connection,
  );
}
