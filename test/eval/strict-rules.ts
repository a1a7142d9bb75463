// What each provider's API refuses, from its documentation and from its error messages in public bug reports.
// Each function gives the first reason to answer 400, or undefined.
import { createHash } from 'node:crypto';
import Ajv from 'ajv/dist/2020.js';

const ajv = new Ajv({ strict: false });
const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
const first = (list, check) => list.map(check).find(Boolean);
const childrenOf = (schema) =>
  [
    ...['properties', 'patternProperties', '$defs', 'definitions'].flatMap((key) => Object.values(schema[key] ?? {})),
    ...['items', 'prefixItems', 'additionalProperties', 'anyOf', 'oneOf', 'allOf'].flatMap((key) => schema[key] ?? []),
  ].filter(isObject);
const nodesOf = (schema) => [schema, ...childrenOf(schema).flatMap(nodesOf)];
const targetOf = (root, ref) =>
  ref.startsWith('#')
    ? ref
        .split('/')
        .slice(1)
        .reduce((node, key) => node?.[key], root)
    : undefined;

function jsonSchemaFlaw({ $schema, ...schema }) {
  if (!ajv.validateSchema(schema)) return `not JSON Schema 2020-12: ${ajv.errorsText()}`;
  return first(nodesOf(schema), ({ $ref }) => $ref && !targetOf(schema, $ref) && `unresolvable $ref ${$ref}`);
}

function topLevelFlaw(schema, alsoRefused = []) {
  if (schema.type !== 'object') return 'the top level must have the type object';
  return first(['anyOf', 'oneOf', 'allOf', ...alsoRefused], (key) => key in schema && `${key} is at the top level`);
}

function openaiToolFlaw({ name, parameters }, at) {
  if (!/^[\w-]{1,64}$/.test(name)) return `Invalid 'tools[${at}].name': string does not match pattern`;
  const flaw =
    topLevelFlaw(parameters, ['enum', 'const', 'not']) ||
    jsonSchemaFlaw(parameters) ||
    first(nodesOf(parameters), ({ type, items, pattern = '' }) => {
      if ([type].flat().includes('array') && !isObject(items)) return 'array schema missing items';
      return /\\p\{|\(\?<\w/.test(pattern) && `'${pattern}' is not a 'regex'`;
    });
  return flaw && `Invalid schema for function '${name}': ${flaw}`;
}

const isReasoningModel = (model) => /^gpt-(5\.[4-9]|6)/.test(model);
const temperatureFlaw = ({ model, temperature }) =>
  isReasoningModel(model) && temperature !== undefined && "Unsupported parameter: 'temperature'";

export function chatFlaw(body) {
  const { model, tools = [], messages, reasoning_effort: effort } = body;
  if (isReasoningModel(model) && tools.length && effort !== 'none') {
    return `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. Please use /v1/responses instead.`;
  }
  const answered = messages.map((message) => message.tool_call_id);
  return (
    temperatureFlaw(body) ||
    first(tools, (tool, at) => openaiToolFlaw(tool.function, at)) ||
    first(
      messages.flatMap((message) => message.tool_calls ?? []),
      ({ id }) => !answered.includes(id) && `${id} has no tool message`,
    )
  );
}

export function responsesFlaw(body) {
  const { tools = [], input, store } = body;
  const outputs = input.filter(({ type }) => type === 'function_call_output').map((item) => item.call_id);
  return (
    temperatureFlaw(body) ||
    first(tools, openaiToolFlaw) ||
    // The real API does not refuse this. It makes every parameter required, which is worse.
    first(tools, ({ strict }) => strict !== false && 'strict is not false') ||
    first(input, (item, at) => {
      if (item.type === 'item_reference' || (item.type === 'reasoning' && !item.encrypted_content)) {
        return store === false && 'Items are not persisted when `store` is set to false';
      }
      if (item.type !== 'function_call') return undefined;
      if (!outputs.includes(item.call_id)) return `No tool output found for function call ${item.call_id}`;
      const hasReasoning = input.slice(0, at).some(({ type }) => type === 'reasoning' || type === 'item_reference');
      return (
        isReasoningModel(body.model) &&
        item.id &&
        !hasReasoning &&
        "function_call was provided without its required 'reasoning' item"
      );
    })
  );
}

export const bindsThinking = (model) => /^claude-((opus|sonnet)-5-5|fable-5-[12])/.test(model);
/** A thinking block's signature covers the system prompt and the tools. */
export const prefixSignature = ({ system, tools }) =>
  createHash('sha256')
    .update(JSON.stringify([system, tools]))
    .digest('base64');

export function anthropicFlaw(body, headers) {
  const { model, tools = [], messages, thinking, temperature } = body;
  if (thinking?.block_binding && !(bindsThinking(model) && /binding/.test(headers['anthropic-beta']))) {
    return 'thinking.block_binding: Extra inputs are not permitted';
  }
  if (bindsThinking(model) && temperature !== undefined) return '`temperature` is deprecated for this model';
  const drops = thinking?.block_binding?.prefix_mismatch_behavior === 'drop_block';
  return (
    first(tools, ({ name, input_schema: schema }, at) => {
      const badKey = Object.keys(schema.properties ?? {}).find((key) => !/^[\w.-]{1,64}$/.test(key));
      const flaw =
        (!/^[\w-]{1,128}$/.test(name) && 'invalid name') ||
        (badKey && `invalid property key ${badKey}`) ||
        topLevelFlaw(schema) ||
        jsonSchemaFlaw(schema);
      return flaw && `tools.${at}.custom.input_schema: ${flaw}`;
    }) ||
    first(messages, ({ content }, at) =>
      first(content, (block) => {
        if (block.type === 'text' && !block.text.trim()) return 'text content blocks must contain non-whitespace text';
        if (block.type === 'thinking' && bindsThinking(model) && !drops && block.signature !== prefixSignature(body)) {
          return 'Invalid `signature` in `thinking` block. The block is bound to a different conversation.';
        }
        const isAnswered = messages[at + 1]?.content.some((next) => next.tool_use_id === block.id);
        return block.type === 'tool_use' && !isAnswered && `${block.id} has no tool_result block right after it`;
      }),
    )
  );
}

/** The fields of `Schema` in Google's own SDK. */
const OPENAPI_FIELDS =
  /^(type|format|title|description|nullable|enum|properties|propertyOrdering|required|items|anyOf|default|example|pattern|m(in|ax)(imum|Length|Items|Properties))$/;

const undeclaredFlaw = ({ properties = {}, required = [] }) =>
  first(required, (name) => !(name in properties) && `requires unspecified property '${name}'`);

function openApiFlaw(schema) {
  const { type, properties = {}, anyOf } = schema;
  const unknown = Object.keys(schema).find((key) => !OPENAPI_FIELDS.test(key));
  if (unknown) return `Unknown name "${unknown}"`;
  if (anyOf) return Object.keys(schema).length > 1 && 'when using any_of, it must be the only field set';
  if (!/^(string|number|integer|boolean|array|object|null)$/.test(type)) return 'the type field is missing or invalid';
  if (schema.enum?.some((choice) => typeof choice !== 'string' || !choice)) return 'enum: must be non-empty strings';
  if (type === 'array' && !isObject(schema.items)) return 'items: missing field';
  if (type === 'object' && !Object.keys(properties).length) return 'properties: should be non-empty for OBJECT type';
  if (type === 'string' && !/^(enum|date-time)$/.test(schema.format ?? 'enum')) return 'format: unsupported for STRING';
  return undeclaredFlaw(schema);
}

function hasRequiredLoop(schema, root, open) {
  if (open.includes(schema)) return true;
  const optional = Object.entries(schema.properties ?? {}).filter(([name]) => !schema.required?.includes(name));
  const ends = [
    ...optional.map(([, child]) => child),
    // Not under the type ["array", "null"].
    schema.type === 'array' && !schema.minItems && schema.items,
    ...Object.values(schema.$defs ?? {}),
  ];
  const next = [
    ...childrenOf(schema).filter((child) => !ends.includes(child)),
    ...(schema.$ref ? [targetOf(root, schema.$ref)] : []),
  ];
  return next.some((child) => hasRequiredLoop(child, root, [...open, schema]));
}

export function googleFlaw({ tools = [], contents }, _headers, model) {
  const declarations = tools.flatMap((tool) => tool.functionDeclarations);
  return (
    first(declarations, ({ name, parameters, parametersJsonSchema: json }, at) => {
      const flaw =
        (!/^[A-Za-z_][\w.:-]{0,127}$/.test(name) && 'invalid function name') ||
        first(
          Object.keys(parameters?.properties ?? {}),
          (key) => !/^[A-Za-z_]\w{0,63}$/.test(key) && `invalid parameter name ${key}`,
        ) ||
        (parameters && json && 'parameters and parameters_json_schema are mutually exclusive') ||
        (parameters && first(nodesOf(parameters), openApiFlaw)) ||
        (json &&
          (jsonSchemaFlaw(json) ||
            first(nodesOf(json), undeclaredFlaw) ||
            (nodesOf(json).some((node) => hasRequiredLoop(node, json, [])) &&
              'a ref loop of required fields was found')));
      return flaw && `GenerateContentRequest.tools[0].function_declarations[${at}]: ${flaw}`;
    }) ||
    first(contents, ({ parts }, at) => {
      const calls = parts.filter((part) => part.functionCall);
      if (/^gemini-3/.test(model) && calls[0] && !calls[0].thoughtSignature)
        return 'Function call is missing a thought_signature';
      const responses = contents[at + 1]?.parts.filter((part) => part.functionResponse) ?? [];
      return calls.length !== responses.length && 'the numbers of function calls and responses differ';
    })
  );
}
