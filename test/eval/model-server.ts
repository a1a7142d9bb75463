// A scripted model on loopback, in each provider's wire format and as strict as the real API.
import { site } from '../support/site.ts';
import { anthropicFlaw, bindsThinking, chatFlaw, googleFlaw, prefixSignature, responsesFlaw } from './strict-rules.ts';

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
    paths: ['/v1/chat/completions'],
    flaw: chatFlaw,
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
  responses: {
    paths: ['/v1/responses'],
    flaw: responsesFlaw,
    read: ({ input, tools = [] }) => ({
      prompts: input.filter(({ role }) => role === 'user').map(({ content }) => textOf(content)),
      step: input.filter(({ type }) => type === 'reasoning').length,
      results: input.filter(({ type }) => type === 'function_call_output').map(({ output }) => parsed(output)),
      tools: tools.map(({ name, parameters }) => ({ name, schema: parameters })),
    }),
    write: ({ text, calls = [] }, { include = [] }) => ({
      id: 'reply',
      output: [
        {
          type: 'reasoning',
          id: `rs_${ids++}`,
          summary: [],
          encrypted_content: include.includes('reasoning.encrypted_content') ? 'c2ln' : null,
        },
        ...(text
          ? [
              {
                type: 'message',
                role: 'assistant',
                id: `msg_${ids++}`,
                content: [{ type: 'output_text', text, annotations: [] }],
              },
            ]
          : []),
        ...calls.map(({ name, input }) => ({
          type: 'function_call',
          id: `fc_${ids++}`,
          call_id: `call_${ids++}`,
          name,
          arguments: JSON.stringify(input),
        })),
      ],
      usage: { input_tokens: 100, output_tokens: 10 },
    }),
  },
  anthropic: {
    paths: ['/v1/messages'],
    flaw: anthropicFlaw,
    read({ messages, tools = [] }) {
      const parts = messages.filter(({ role }) => role === 'user').flatMap(({ content }) => content);
      return {
        prompts: parts.flatMap(({ text }) => text ?? []),
        step: messages.filter(({ role }) => role === 'assistant').length,
        results: parts.filter(({ type }) => type === 'tool_result').map(({ content }) => parsed(content)),
        tools: tools.map(({ name, input_schema }) => ({ name, schema: input_schema })),
      };
    },
    write: ({ text, calls = [], extra }, body) => ({
      type: 'message',
      id: 'reply',
      content: [
        ...(extra ? [extra] : []),
        ...(bindsThinking(body.model) ? [{ type: 'thinking', thinking: '', signature: prefixSignature(body) }] : []),
        ...(text ? [{ type: 'text', text }] : []),
        ...calls.map(({ name, input }) => ({ type: 'tool_use', id: `toolu_${ids++}`, name, input })),
      ],
      stop_reason: calls.length ? 'tool_use' : 'end_turn',
      usage: { input_tokens: 100, output_tokens: 10 },
    }),
  },
  google: {
    paths: ['/v1', '/v1beta'].flatMap((version) =>
      ['m', 'gemini-3.5-flash'].map((id) => `${version}/models/${id}:generateContent`),
    ),
    flaw: googleFlaw,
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
              ...calls.map(({ name, input }) => ({
                functionCall: { name, args: input },
                thoughtSignature: 'c2lnbmVk',
                ...extra,
              })),
            ],
          },
        },
      ],
      usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10 },
    }),
  },
};

/**
 * `script` gets `{prompt, prompts, step, results, tools, body}` and gives a reply, `{status, headers, message}` to
 * fail, or `{status, body}` as it is. A list is played step by step, and followed by "Done.".
 */
export async function modelServer(script, wire: keyof typeof WIRES = 'openai') {
  const requests = [];
  /** Why requests were refused before the script saw them. */
  const refusals = [];
  const handler =
    ({ flaw, read, write }) =>
    async (hit, response) => {
      const body = JSON.parse(hit.body);
      const fail = ({ status, headers, message = 'Scripted failure', body = { error: { message } } }) => {
        response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
      };
      const message = flaw(body, hit.headers, /models\/(.*):/.exec(hit.path)?.[1]);
      if (message) {
        refusals.push(message);
        return fail({ status: 400, message });
      }
      const request = { ...read(body), body, path: hit.path, headers: hit.headers, at: Date.now() };
      request.prompt = request.prompts.at(-1);
      requests.push(request);
      const reply = (Array.isArray(script) ? script[request.step] : await script(request)) ?? say('Done.');
      return reply.status ? fail(reply) : write(reply, body);
    };
  const served = wire === 'openai' ? [WIRES.openai, WIRES.responses] : [WIRES[wire]];
  const server = await site(
    Object.fromEntries(served.flatMap((each) => each.paths.map((path) => [`POST ${path}`, handler(each)]))),
  );
  const baseUrl = `${server.url}v1`;
  return {
    requests,
    refusals,
    port: server.port,
    baseUrl,
    flags: ['--model', 'openai-compatible:m', '--base-url', baseUrl],
  };
}
