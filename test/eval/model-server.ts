// A scripted model on loopback, in each provider's wire format.
import { site } from '../support/site.ts';

export const call = (name: string, input: object | string = {}) => ({ calls: [{ name, input }] });
export const say = (text: string) => ({ text });

const parsed = (text) => {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
};
const textOf = (content) => (typeof content === 'string' ? content : content.map(({ text = '' }) => text).join(''));
let ids = 0;

const WIRES = {
  openai: {
    path: '/v1/chat/completions',
    read: ({ messages, tools = [] }) => ({
      prompts: messages.filter(({ role }) => role === 'user').map(({ content }) => textOf(content)),
      step: messages.filter(({ role }) => role === 'assistant').length,
      results: messages.filter(({ role }) => role === 'tool').map(({ content }) => parsed(content)),
      tools: tools.map(({ function: { name, parameters } }) => ({ name, schema: parameters })),
    }),
    write: ({ text, calls = [], finish, extra }) => ({
      id: 'reply',
      choices: [
        {
          index: 0,
          finish_reason: finish ?? (calls.length ? 'tool_calls' : 'stop'),
          message: {
            role: 'assistant',
            content: text ?? null,
            tool_calls: calls.map(({ name, input }) => ({
              id: `call_${ids++}`,
              type: 'function',
              function: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
              ...extra,
            })),
          },
        },
      ],
      usage: { prompt_tokens: 100, completion_tokens: 10 },
    }),
  },
  anthropic: {
    path: '/v1/messages',
    read({ messages, tools = [] }) {
      const parts = messages.filter(({ role }) => role === 'user').flatMap(({ content }) => content);
      return {
        prompts: parts.flatMap(({ text }) => text ?? []),
        step: messages.filter(({ role }) => role === 'assistant').length,
        results: parts.filter(({ type }) => type === 'tool_result').map(({ content }) => parsed(content)),
        tools: tools.map(({ name, input_schema }) => ({ name, schema: input_schema })),
      };
    },
    write: ({ text, calls = [], extra }) => ({
      type: 'message',
      id: 'reply',
      content: [
        ...(extra ? [extra] : []),
        ...(text ? [{ type: 'text', text }] : []),
        ...calls.map(({ name, input }) => ({ type: 'tool_use', id: `toolu_${ids++}`, name, input })),
      ],
      stop_reason: calls.length ? 'tool_use' : 'end_turn',
      usage: { input_tokens: 100, output_tokens: 10 },
    }),
  },
  google: {
    path: '/v1/models/m:generateContent',
    read({ contents, tools = [] }) {
      const parts = contents.filter(({ role }) => role === 'user').flatMap(({ parts }) => parts);
      return {
        prompts: parts.flatMap(({ text }) => text ?? []),
        step: contents.filter(({ role }) => role === 'model').length,
        results: parts.flatMap(({ functionResponse }) => (functionResponse ? [functionResponse.response.content] : [])),
        tools: tools
          .flatMap(({ functionDeclarations }) => functionDeclarations)
          .map(({ name, parameters, parametersJsonSchema }) => ({ name, schema: parameters ?? parametersJsonSchema })),
      };
    },
    write: ({ text, calls = [], finish = 'STOP', extra }) => ({
      candidates: [
        {
          finishReason: finish,
          content: {
            role: 'model',
            parts: [
              ...(text ? [{ text }] : []),
              ...calls.map(({ name, input }) => ({ functionCall: { name, args: input }, ...extra })),
            ],
          },
        },
      ],
      usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10 },
    }),
  },
};

/**
 * `script` gets `{prompt, prompts, step, results, tools, body}` and gives a reply, or `{status, headers}` to fail.
 * A list is played step by step, and followed by "Done.".
 */
export async function modelServer(script, wire: keyof typeof WIRES = 'openai') {
  const { path, read, write } = WIRES[wire];
  const requests = [];
  const server = await site({
    async [`POST ${path}`](hit, response) {
      const body = JSON.parse(hit.body);
      const request = { ...read(body), body, headers: hit.headers, at: Date.now() };
      request.prompt = request.prompts.at(-1);
      requests.push(request);
      const reply = (Array.isArray(script) ? script[request.step] : await script(request)) ?? say('Done.');
      if (!reply.status) return write(reply);
      response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
      response.end(JSON.stringify({ error: { message: reply.message ?? 'Scripted failure' } }));
    },
  });
  const baseUrl = `${server.url}v1`;
  return { requests, baseUrl, flags: ['--model', 'openai-compatible:m', '--base-url', baseUrl] };
}
