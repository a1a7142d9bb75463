import { fitsOpenApiSubset } from '../../../schema/portability-google.ts';
import type { JsonObject } from '../../../util/json.ts';
import { type Client, type Connection, NO_KEY, WEB_IMAGE_TYPES, withApiVersion } from './client.ts';

/** Declares these tools by `parametersJsonSchema`, for which the SDK has no option. */
function sendingJsonSchemas(send: typeof fetch, schemas: Map<string, JsonObject>): typeof fetch {
  if (!schemas.size) return send;
  return (url, init) => {
    const body = JSON.parse(String(init?.body));
    for (const declaration of body.tools[0].functionDeclarations) {
      declaration.parametersJsonSchema ??= schemas.get(declaration.name);
    }
    return send(url, { ...init, body: JSON.stringify(body) });
  };
}

export async function connectGoogle(id: string, connection: Connection): Promise<Client> {
  const { createGoogleGenerativeAI } = await import('@ai-sdk/google');
  const { apiKey = NO_KEY } = connection;
  return withApiVersion(connection.baseURL, 'v1beta', (baseURL) => ({
    imageTypes: () => WEB_IMAGE_TYPES,
    async generate({ reasoningEffort: thinkingLevel, ...request }) {
      const jsonSchemas = new Map<string, JsonObject>();
      const tools = request.tools?.map((tool) => {
        if (tool.type !== 'function' || fitsOpenApiSubset(tool.inputSchema as JsonObject)) return tool;
        jsonSchemas.set(tool.name, tool.inputSchema as JsonObject);
        return { ...tool, inputSchema: { type: 'object' as const } };
      });
      const fetch = sendingJsonSchemas(connection.fetch, jsonSchemas);
      const providerOptions = thinkingLevel && { google: { thinkingConfig: { thinkingLevel } } };
      return createGoogleGenerativeAI({ baseURL, apiKey, fetch })(id).doGenerate({
        ...request,
        tools,
        providerOptions,
      });
    },
  }));
}
