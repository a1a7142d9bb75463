// What every provider's adapter implements, on top of the AI SDK.
import type { LanguageModel } from 'ai';
import type { ReasoningEffort } from '../../../model/models.ts';
import { messageOf } from '../../../util/errors.ts';

export type SdkModel = Extract<LanguageModel, { specificationVersion: 'v3' }>;
export type ModelReply = Awaited<ReturnType<SdkModel['doGenerate']>>;
export type ModelRequest = Parameters<SdkModel['doGenerate']>[0] & {
  reasoningEffort?: ReasoningEffort;
  /** The history holds reasoning that the model produced under another tool list. */
  staleReasoning?: boolean;
};

export interface Client {
  generate(request: ModelRequest): Promise<ModelReply>;
  /** The media types that a tool result may carry as an image. */
  imageTypes(): readonly string[];
}

export interface Connection {
  baseURL: string;
  apiKey: string | undefined;
  /** The provider variables that are set. */
  variables: Readonly<Record<string, string>>;
  fetch: typeof fetch;
}

/** What the AI SDK reports of a failed request. */
export interface RequestFailure {
  statusCode?: number;
  isRetryable?: boolean;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
}

/** For a gateway that needs no key; the SDK insists on one. */
export const NO_KEY = 'none';
export const WEB_IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/webp'];

const statusOf = (error: unknown): number => (error as RequestFailure).statusCode ?? 0;
export const isNotFound = (error: unknown): boolean => [404, 405].includes(statusOf(error));

/** Whether the server rejected the request with a message that matches. */
export function isRejection(error: unknown, message: RegExp): boolean {
  const text = `${messageOf(error)} ${(error as RequestFailure).responseBody}`;
  return [400, 422].includes(statusOf(error)) && message.test(text);
}

/** Resends through `fallback` what `primary` could not take, and keeps to it once it has worked. */
export function withFallback(primary: Client, fallback: Client, applies: (error: unknown) => boolean): Client {
  let current = primary;
  return {
    imageTypes: () => current.imageTypes(),
    async generate(request) {
      if (current === fallback) return fallback.generate(request);
      try {
        return await primary.generate(request);
      } catch (error) {
        if (!applies(error)) throw error;
        const reply = await fallback.generate(request).catch((second) => {
          throw isNotFound(second) ? error : second;
        });
        current = fallback;
        return reply;
      }
    },
  };
}

/**
 * Anthropic's and Google's own SDKs append the API version to a base URL, and the AI SDK expects it to be there.
 * Both read the same variables, so a URL without a version may be meant either way.
 */
export function withApiVersion(baseURL: string, version: string, connect: (baseURL: string) => Client): Client {
  if (/\/v\d+[a-z\d]*$/.test(baseURL)) return connect(baseURL);
  const [asWritten, versioned] = [connect(baseURL), connect(`${baseURL}/${version}`)];
  const isWrongPath = (error: unknown): boolean => isNotFound(error) || [200, 403].includes(statusOf(error));
  return new URL(baseURL).pathname === '/'
    ? withFallback(versioned, asWritten, isWrongPath)
    : withFallback(asWritten, versioned, isWrongPath);
}

/** Not every server or model takes a schema for its reply. The prompt asks for the same form. */
export function withOptionalFormat(client: Client): Client {
  return {
    ...client,
    generate: (request) =>
      client.generate(request).catch((error) => {
        if (!request.responseFormat || !isRejection(error, /format|schema/i)) throw error;
        return client.generate({ ...request, responseFormat: undefined });
      }),
  };
}
