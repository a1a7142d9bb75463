import {
  type Client,
  type Connection,
  isRejection,
  type ModelRequest,
  NO_KEY,
  type SdkModel,
  WEB_IMAGE_TYPES,
  withApiVersion,
  withFallback,
} from './client.ts';

/** A thinking block is bound to the tools that preceded it. By default the API answers 400 once those change. */
const DROP_STALE_BLOCKS = { blockBinding: { prefixMismatchBehavior: 'drop_block' } };

function withoutReasoning(prompt: ModelRequest['prompt']): ModelRequest['prompt'] {
  return prompt
    .map((message) =>
      message.role === 'assistant'
        ? { ...message, content: message.content.filter(({ type }) => type !== 'reasoning') }
        : message,
    )
    .filter(({ content }) => content.length);
}

function client(model: SdkModel, staleBlocksDroppedBy: 'server' | 'client'): Client {
  return {
    imageTypes: () => [...WEB_IMAGE_TYPES, 'image/gif'],
    async generate({ reasoningEffort: effort, staleReasoning, prompt, ...request }) {
      const thinking = staleReasoning && staleBlocksDroppedBy === 'server' ? DROP_STALE_BLOCKS : undefined;
      return model.doGenerate({
        ...request,
        prompt: staleReasoning && !thinking ? withoutReasoning(prompt) : prompt,
        providerOptions: { anthropic: { effort, thinking } },
      });
    },
  };
}

export async function connectAnthropic(id: string, connection: Connection): Promise<Client> {
  const { createAnthropic } = await import('@ai-sdk/anthropic');
  const { apiKey = NO_KEY, variables, fetch } = connection;
  const auth = apiKey === variables.ANTHROPIC_AUTH_TOKEN ? { authToken: apiKey } : { apiKey };
  return withApiVersion(connection.baseURL, 'v1', (baseURL) => {
    const model = createAnthropic({ baseURL, fetch, ...auth })(id);
    // Older models and some gateways do not know block binding.
    return withFallback(client(model, 'server'), client(model, 'client'), (error) =>
      isRejection(error, /binding|beta|thinking/i),
    );
  });
}
