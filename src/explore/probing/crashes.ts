// A tool may throw on purpose. A crash is an error that the JavaScript engine raised, recognised by its message.

import type { CallRecord } from '../../model/records.ts';
import { isRefusal } from '../../semantics/outcome.ts';
import { truncate } from '../../util/text.ts';
import type { Crash } from '../audit.ts';
import { partsOf, wholeText } from './writes.ts';

/** No author writes these, whatever class the error has by now. */
const ENGINE_ONLY = new RegExp(
  [
    'Cannot (read|set) propert(ies|y .{1,80}) of (undefined|null)',
    'Cannot destructure (property )?.{1,160} as it is (undefined|null)',
    'Cannot convert undefined or null to object',
    "Cannot access '.{1,80}' before initialization",
    "Cannot use 'in' operator",
    '[\\w$)\\]]\\.[\\w$]{1,80} is not (a function|iterable)',
    'ReferenceError: [\\w$]+ is not defined',
    'Assignment to constant variable',
    'Maximum call stack size exceeded',
    'Reduce of empty array with no initial value',
    'The site has a programming error',
  ].join('|'),
);

/** The engine's and the platform's wording, which counts in an error of their own classes. */
const ENGINE = new RegExp(
  [
    ' is not (a function|a constructor|(async )?iterable|valid JSON|a valid selector|extensible|an? \\w+ object)',
    'Cannot (convert|mix|assign to read only|add property|create property|delete property|redefine|set property|read private)',
    'Invalid (array length|typed array length|string length|time value|count value|code point|regular expression|currency code|language tag|time zone specified)',
    'Incorrect locale information|Illegal (invocation|constructor)|URI malformed|Division by zero',
    'Unexpected (token|end of|identifier|number|string|non-whitespace)| in JSON at position ',
    "Failed to (execute|construct|read the|set the) '",
    '\\(\\) (digits |radix )?argument must be|cannot be converted to a BigInt|Digits value is out of range',
    "called on (null or undefined|incompatible receiver|non-object)|Right-hand side of 'instanceof'",
    'Converting circular structure|serialize a BigInt|must be called with a global RegExp',
  ].join('|'),
);
/** A whole message, after a prefix such as "Error: ", that names a variable. */
const BARE_ENGINE_MESSAGE = /^(?:.*: )?([\w$.]+)(?:\(\.\.\.\))? is not (?:defined|a function|a constructor|iterable)$/;
/** The engine's words, which a tool may also pass on deliberately as its reason to refuse. */
const MAYBE_DELIBERATE =
  /(^|: )((Invalid (time value|array length)|URI malformed)$|Invalid count value: |Failed to execute ')/;
const ENGINE_CLASS =
  /^(TypeError|RangeError|SyntaxError|URIError|DOMException|(InvalidCharacter|InvalidState|NotFound|HierarchyRequest|IndexSize|DataClone|Data)Error)$/;
/** Denied by the browser, or a network failure. */
const ENVIRONMENT_ERROR = /permission|not allowed|user (gesture|activation)|not focused|Failed to fetch|aborted/i;

function isEngineError(name: string, message: string): boolean {
  if (ENGINE_ONLY.test(message)) return true;
  if (ENVIRONMENT_ERROR.test(message)) return false;
  return name === 'ReferenceError' || (ENGINE_CLASS.test(name) && ENGINE.test(message));
}

const firstLine = (text: string): string => truncate(text.split('\n')[0] ?? '', 300);

/** Hooks and helpers catch what a tool throws, and answer with its message and `isError`. The class is lost. */
function wrappedCrash({ value, input }: CallRecord): Crash | undefined {
  const given = JSON.stringify(input);
  const texts = partsOf(value).flatMap((part) => (typeof part === 'string' ? [firstLine(part)] : []));
  const certain = texts.find((text) => {
    // A tool that evaluates its input may report what is wrong with that.
    const [, subject] = BARE_ENGINE_MESSAGE.exec(text) ?? [];
    return ENGINE_ONLY.test(text) || (subject !== undefined && !wholeText(subject).test(given));
  });
  if (certain) return { how: 'thrown', message: certain };
  const likely = texts.find((text) => MAYBE_DELIBERATE.test(text));
  return likely ? { how: 'caught', message: likely } : undefined;
}

/** `backgroundErrors` are those that the page throws while no tool runs. */
export function crashOf(call: CallRecord, backgroundErrors: ReadonlySet<string>): Crash | undefined {
  const { status, errorName = '', error, effects } = call;
  if (call.returned === 'unserializable') return undefined;
  if (status === 'failed' && error && isEngineError(errorName, error)) {
    const named = error.startsWith(errorName) ? error : `${errorName}: ${error}`;
    return { how: 'thrown', message: firstLine(named) };
  }
  const broken = effects.find((effect) => effect.kind === 'request' && effect.status === 500);
  if (broken?.kind === 'request' && (status === 'failed' || isRefusal(call))) {
    const message = `the server answered ${broken.method} ${new URL(broken.url).pathname} with status 500.`;
    return { how: broken.via === 'document' ? 'thrown' : 'beside', message };
  }
  const wrapped = isRefusal(call) ? wrappedCrash(call) : undefined;
  if (wrapped) return wrapped;
  for (const effect of effects) {
    if (effect.kind !== 'page-error' || backgroundErrors.has(effect.message)) continue;
    const name = /\b\w+Error\b/.exec(effect.message)?.[0] ?? '';
    if (isEngineError(name, effect.message)) return { how: 'beside', message: firstLine(effect.message) };
  }
  return undefined;
}
