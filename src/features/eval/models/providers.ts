import type { Dialect } from '../../../schema/portability.ts';
import type { Provider } from '../result.ts';
import { connectAnthropic } from './anthropic.ts';
import type { Client, Connection } from './client.ts';
import { connectGoogle } from './google.ts';
import { connectCompatible, connectOpenAI } from './openai.ts';

interface ProviderConfig {
  dialect: Dialect;
  /** The provider's own service. */
  endpoint?: string;
  /** In each list, the first that is set counts. */
  endpointVariables: string[];
  keyVariables: string[];
  otherVariables?: string[];
  /** Its own service refuses a request without a key. */
  needsKey: boolean;
  /** Loads only this provider's part of the AI SDK. */
  connect(id: string, connection: Connection): Promise<Client>;
}

export const PROVIDER_CONFIGS: Record<Provider, ProviderConfig> = {
  openai: {
    dialect: 'openai',
    endpoint: 'https://api.openai.com/v1',
    endpointVariables: ['OPENAI_BASE_URL'],
    keyVariables: ['OPENAI_API_KEY'],
    otherVariables: ['OPENAI_ORG_ID', 'OPENAI_PROJECT_ID'],
    needsKey: true,
    connect: connectOpenAI,
  },
  anthropic: {
    dialect: 'anthropic',
    endpoint: 'https://api.anthropic.com/v1',
    endpointVariables: ['ANTHROPIC_BASE_URL'],
    keyVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
    needsKey: true,
    connect: connectAnthropic,
  },
  google: {
    dialect: 'google',
    endpoint: 'https://generativelanguage.googleapis.com/v1beta',
    endpointVariables: ['GOOGLE_GENERATIVE_AI_BASE_URL', 'GOOGLE_GEMINI_BASE_URL'],
    keyVariables: ['GOOGLE_AI', 'GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'],
    needsKey: true,
    connect: connectGoogle,
  },
  ollama: {
    dialect: 'openai',
    endpoint: 'http://127.0.0.1:11434/v1',
    endpointVariables: ['OLLAMA_HOST'],
    keyVariables: ['OLLAMA_API_KEY'],
    needsKey: false,
    connect: connectCompatible,
  },
  'openai-compatible': {
    dialect: 'openai',
    endpointVariables: ['OPENAI_COMPATIBLE_BASE_URL'],
    keyVariables: ['OPENAI_COMPATIBLE_API_KEY'],
    needsKey: false,
    connect: connectCompatible,
  },
};
