import type { LanguageModel } from 'ai';
import type { Dialect } from '../../../schema/portability.ts';
import type { Provider } from '../result.ts';

export type SdkModel = Extract<LanguageModel, { specificationVersion: 'v3' }>;

interface Connection {
  baseURL: string;
  apiKey: string | undefined;
}

interface ProviderFacts {
  dialect: Dialect;
  /** The provider's own service. */
  endpoint?: string;
  endpointVariable: string;
  /** The first that is set counts. */
  keyVariables: string[];
  /** Its own service refuses a request without a key. */
  needsKey: boolean;
  /** Loads only this provider's part of the AI SDK. */
  connect(id: string, connection: Connection): Promise<SdkModel>;
}

/** The SDK files what a compatible server adds to a reply under this name, and reads Gemini's signatures from it. */
const GATEWAY_NAME = 'google';
/** For a gateway that needs no key; the SDK insists on one. */
const NO_KEY = 'none';

async function compatible(id: string, connection: Connection): Promise<SdkModel> {
  return (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({ name: GATEWAY_NAME, ...connection })(id);
}

export const PROVIDER_FACTS: Record<Provider, ProviderFacts> = {
  openai: {
    dialect: 'openai',
    endpoint: 'https://api.openai.com/v1',
    endpointVariable: 'OPENAI_BASE_URL',
    keyVariables: ['OPENAI_API_KEY'],
    needsKey: true,
    async connect(id, { baseURL, apiKey = NO_KEY }) {
      // Gemini behind a gateway wants its thought signatures back, which OpenAI's own client would drop.
      const forced = process.env.OPENAI_PRESERVE_GOOGLE_THOUGHT_SIGNATURES === '1';
      if (forced || /gemini|google/i.test(id)) return compatible(id, { baseURL, apiKey });
      return (await import('@ai-sdk/openai')).createOpenAI({ baseURL, apiKey }).chat(id);
    },
  },
  anthropic: {
    dialect: 'anthropic',
    endpoint: 'https://api.anthropic.com/v1',
    endpointVariable: 'ANTHROPIC_BASE_URL',
    keyVariables: ['ANTHROPIC_API_KEY'],
    needsKey: true,
    connect: async (id, { baseURL, apiKey = NO_KEY }) =>
      (await import('@ai-sdk/anthropic')).createAnthropic({ baseURL, apiKey })(id),
  },
  google: {
    dialect: 'google',
    endpoint: 'https://generativelanguage.googleapis.com/v1beta',
    endpointVariable: 'GOOGLE_GENERATIVE_AI_BASE_URL',
    keyVariables: ['GOOGLE_AI', 'GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'],
    needsKey: true,
    connect: async (id, { baseURL, apiKey = NO_KEY }) =>
      (await import('@ai-sdk/google')).createGoogleGenerativeAI({ baseURL, apiKey })(id),
  },
  ollama: {
    dialect: 'openai',
    endpoint: 'http://127.0.0.1:11434/v1',
    endpointVariable: 'OLLAMA_HOST',
    keyVariables: ['OLLAMA_API_KEY'],
    needsKey: false,
    connect: compatible,
  },
  'openai-compatible': {
    dialect: 'openai',
    endpointVariable: 'OPENAI_COMPATIBLE_BASE_URL',
    keyVariables: ['OPENAI_COMPATIBLE_API_KEY'],
    needsKey: false,
    connect: compatible,
  },
};
