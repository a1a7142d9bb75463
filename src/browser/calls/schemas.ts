// The browser checks neither input nor output against a tool's schemas, so we do.

import type { Tool } from '../../model/records.ts';
import { usageError } from '../../util/errors.ts';
import { isObject, type JsonObject, nestsDeeperThan } from '../../util/json.ts';
import { LIMITS } from '../../util/limits.ts';
import type { Answer } from './answer.ts';

let validator: typeof import('../../schema/validate.ts') | undefined;

async function loadValidator(): Promise<NonNullable<typeof validator>> {
  validator ??= await import('../../schema/validate.ts');
  return validator;
}

/** Throws if the input breaks the schema; returns warnings about what could not be checked. */
export async function checkInput(tool: Tool, input: JsonObject): Promise<string[]> {
  if (!isObject(input) || nestsDeeperThan(input, LIMITS.nesting)) {
    throw usageError('webmcp_invalid_input', `The input must be an object of at most ${LIMITS.nesting} levels.`);
  }
  const { checkAgainstSchema, uncheckedWarning } = validator ?? (await loadValidator());
  const verdict = checkAgainstSchema(input, tool.inputSchema, 'the input');
  if (verdict.kind === 'valid') return [];
  if (verdict.kind === 'unchecked') return [uncheckedWarning('input', verdict.reason)];
  throw usageError(
    'webmcp_invalid_input',
    `The input breaks the schema of ${tool.name}, so the tool was not called: ${verdict.errors.join('; ')}.\n` +
      'Correct it, or send it as it is with --no-validate (in a suite, validate: false).',
    { errors: verdict.errors, inputSchema: tool.inputSchema },
  );
}

/** How an answer breaks the tool's `outputSchema`. `text` is the string that the tool returned, if it was one. */
export async function checkOutput(
  { outputSchema = {} }: Tool,
  { value, output }: Answer,
  text: string | undefined,
  warnings: string[],
): Promise<string[] | undefined> {
  const { checkAgainstSchema, uncheckedWarning } = await loadValidator();
  const verdict = checkAgainstSchema(value, outputSchema, 'the output');
  if (verdict.kind === 'unchecked') warnings.push(uncheckedWarning('output', verdict.reason));
  if (verdict.kind !== 'invalid') return undefined;
  // The schema may describe the wrapper itself, or a string such as "42" that the browser has parsed.
  const describesWrapper = isObject(outputSchema.properties) && 'content' in outputSchema.properties;
  const readings = [describesWrapper ? output : undefined, outputSchema.type === 'string' ? text : undefined];
  const fits = readings.some((each) => each !== undefined && checkAgainstSchema(each, outputSchema).kind === 'valid');
  return fits ? undefined : verdict.errors;
}
