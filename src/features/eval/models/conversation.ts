import type { Dialect } from '../../../schema/portability.ts';
import { isObject, type Json, type JsonObject, nestsDeeperThan, tryParseJson } from '../../../util/json.ts';
import { LIMITS } from '../../../util/limits.ts';
import type { Message } from '../format/cases.ts';
import type { ModelReply, ModelRequest } from './client.ts';
import type { Image } from './media.ts';
import type { ToolSet } from './tool-set.ts';

type Prompt = ModelRequest['prompt'];
type Part<Role extends string> = Extract<Prompt[number], { role: Role; content: unknown[] }>['content'][number];

/** A call that the model asks for. */
export interface RequestedCall {
  id: string;
  name: string;
  written: string;
  /** Undefined where `written` is not a JSON object. */
  input: JsonObject | undefined;
}

function parseInput(written: string): JsonObject | undefined {
  // Several servers write nothing, or null, for a call without arguments.
  const input = /^\s*(null)?\s*$/.test(written) ? {} : tryParseJson(written);
  return isObject(input) && !nestsDeeperThan(input, LIMITS.nesting) ? input : undefined;
}

function outputOf(value: Json, images: readonly Image[]): Extract<Part<'tool'>, { type: 'tool-result' }>['output'] {
  if (!images.length) return typeof value === 'string' ? { type: 'text', value } : { type: 'json', value };
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  const attached = images.map((image) => ({ type: 'image-data' as const, ...image }));
  return { type: 'content', value: [{ type: 'text', text }, ...attached] };
}

/** The messages of one trial, in the AI SDK's form. */
export class Conversation {
  readonly prompt: Prompt;
  readonly #dialect: Dialect;
  /** The tool lists under which the reasoning in the history was produced. */
  readonly #reasonedUnder = new Set<string>();

  constructor(system: string, dialect: Dialect) {
    this.prompt = [{ role: 'system', content: system }];
    this.#dialect = dialect;
  }

  request({ tools, key }: ToolSet): ModelRequest {
    const staleReasoning = [...this.#reasonedUnder].some((earlier) => earlier !== key);
    return { prompt: this.prompt, tools: tools.length ? tools : undefined, staleReasoning };
  }

  /** Adds a case's messages. `nameOf` gives the name under which the model knows a tool. */
  addMessages(messages: readonly Message[], nameOf: (tool: string) => string): void {
    const open: { id: string; name: string }[] = [];
    for (const [at, message] of messages.entries()) {
      if (message.type === 'message') {
        const part = { type: 'text', text: message.content } as const;
        if (message.role === 'user') this.prompt.push({ role: 'user', content: [part] });
        else if (message.role === 'model') this.#fromModel([part]);
        else this.prompt.push({ role: 'system', content: message.content });
        continue;
      }
      const name = nameOf(message.name);
      if (message.type === 'functioncall') {
        const id = `call${String(at).padStart(5, '0')}`;
        open.push({ id, name });
        this.#fromModel([{ type: 'tool-call', toolCallId: id, toolName: name, input: message.arguments ?? {} }]);
      } else {
        const answered = open.findIndex((call) => call.name === name);
        const { response } = message;
        for (const call of open.splice(answered, 1))
          this.addResult(call, (isObject(response) ? response.result : null) ?? response);
      }
    }
  }

  /** Adds a reply as it came, with the reasoning and the signatures that providers want back. */
  addReply({ content }: ModelReply, { key }: ToolSet): RequestedCall[] {
    const parts: Part<'assistant'>[] = [];
    const requestedCalls: RequestedCall[] = [];
    for (const part of content) {
      const providerOptions = part.providerMetadata;
      if (part.type === 'reasoning' || (part.type === 'text' && part.text.trim())) {
        parts.push({ type: part.type, text: part.text, providerOptions });
        if (part.type === 'reasoning') this.#reasonedUnder.add(key);
      } else if (part.type === 'tool-call') {
        const { toolCallId, toolName } = part;
        const written = part.input ?? '';
        const input = parseInput(written);
        requestedCalls.push({ id: toolCallId, name: toolName, written, input });
        // OpenAI's APIs carry arguments as text, which is sent back unchanged.
        const asItCame = this.#dialect === 'openai' && written.includes('{') ? written : (input ?? {});
        parts.push({ type: 'tool-call', toolCallId, toolName, input: asItCame, providerOptions });
      }
    }
    if (parts.length) this.prompt.push({ role: 'assistant', content: parts });
    return requestedCalls;
  }

  addResult({ id, name }: Pick<RequestedCall, 'id' | 'name'>, value: Json, images: readonly Image[] = []): void {
    const output = outputOf(value, images);
    const part: Part<'tool'> = { type: 'tool-result', toolCallId: id, toolName: name, output };
    const last = this.prompt.at(-1);
    if (last?.role === 'tool') last.content.push(part);
    else this.prompt.push({ role: 'tool', content: [part] });
  }

  /** Consecutive calls in a history were one reply, and providers want them as one. */
  #fromModel(content: Part<'assistant'>[]): void {
    const last = this.prompt.at(-1);
    if (last?.role === 'assistant' && content[0]?.type === 'tool-call') last.content.push(...content);
    else this.prompt.push({ role: 'assistant', content });
  }
}
