// The wrong records that a site could have given in the place of a right one.
import { writesOf } from '../../../model/calls.ts';
import { formatPath, type Path } from '../../../model/path.ts';
import type { CallRecord, RequestEffect } from '../../../model/records.ts';
import { REDACTED, type Redactor } from '../../../semantics/redact.ts';
import { parseBody } from '../../../semantics/request-body.ts';
import { isObject, type Json, sameJson } from '../../../util/json.ts';
import { show, truncate } from '../../../util/text.ts';

/** Lazy, since most changes of a very large value are only counted. */
interface Change<T> {
  describe(): string;
  apply(): T;
}

const ELEMENTS_CHANGED = 3;
const SHOWN_CHARS = 40;

function replacement(value: Json): Json | undefined {
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'number') return value + 2 === value ? 0 : value + 2;
  if (value === 'changed') return 'other';
  return typeof value === 'string' || value === null ? 'changed' : undefined;
}

/** In a sentence, the figure is what matters: "in 3 days". */
const FIGURE = /\b\d{1,9}\b/;

/** `put` gives the whole value with this part replaced. */
function* valueChanges(
  value: Json,
  path: Path,
  put: (part: Json) => Json,
  redactor: Redactor,
): Generator<Change<Json>> {
  const name = (at: Path): string => formatPath(at) || 'the value';
  const change = (describe: () => string, part: () => Json): Change<Json> => ({ describe, apply: () => put(part()) });
  const shown = (part: Json): string =>
    redactor.isSecretPath(path) ? REDACTED : show(redactor.value(part), SHOWN_CHARS);
  const other = replacement(value);
  if (other !== undefined)
    yield change(
      () => `${name(path)}: ${shown(value)} → ${shown(other)}`,
      () => other,
    );
  const [figure] = (typeof value === 'string' && value.includes(' ') && FIGURE.exec(value)) || [];
  if (figure && !shown(value).startsWith(REDACTED) && redactor.text(String(value)) === value) {
    const raised = String(Number(figure) + 2);
    yield change(
      () => `${name(path)}: ${figure} → ${raised} in ${shown(value)}`,
      () => String(value).replace(FIGURE, raised),
    );
  }
  if (Array.isArray(value)) {
    yield change(
      () => `${name(path)}: an element added`,
      () => [...value, value.at(-1) ?? 'added'],
    );
    if (value.length)
      yield change(
        () => `${name(path)}: the last element dropped`,
        () => value.slice(0, -1),
      );
    for (const [index, item] of value.slice(0, ELEMENTS_CHANGED).entries()) {
      yield* valueChanges(item, [...path, index], (part) => put(value.with(index, part)), redactor);
    }
  } else if (isObject(value)) {
    for (const [key, item] of Object.entries(value)) {
      yield* valueChanges(item, [...path, key], (part) => put({ ...value, [key]: part }), redactor);
      yield change(
        () => `${name([...path, key])} dropped`,
        () => Object.fromEntries(Object.entries(value).filter(([other]) => other !== key)),
      );
    }
  }
}

/** The output that a tool would have given for this value, in the wrapper that it used. */
function rewrap({ output, value: old }: CallRecord, value: Json): Json {
  if (!isObject(output) || sameJson(output, old)) return value;
  if (output.structuredContent !== undefined) return { ...output, structuredContent: value };
  const [block] = output.content as Json[];
  return {
    ...output,
    content: [{ ...(block as object), text: typeof value === 'string' ? value : JSON.stringify(value) }],
  };
}

function* writeChanges(call: CallRecord, redactor: Redactor): Generator<Change<CallRecord>> {
  const { effects, origin } = call;
  const added: RequestEffect = {
    kind: 'request',
    atMs: 0,
    method: 'POST',
    url: `${origin}/an-added-write`,
    status: 200,
    write: true,
    certain: true,
    via: 'fetch',
  };
  yield { describe: () => 'a write added', apply: () => ({ ...call, effects: [...effects, added] }) };
  for (const write of writesOf(effects).slice(0, ELEMENTS_CHANGED)) {
    const place = truncate(redactor.text(write.url.replace(origin, '')), 80);
    const name = write.kind === 'request' ? `${write.method} ${place}` : `the message to ${place}`;
    yield { describe: () => `${name} sent twice`, apply: () => ({ ...call, effects: [...effects, write] }) };
    yield {
      describe: () => `${name} not sent`,
      apply: () => ({ ...call, effects: effects.filter((one) => one !== write) }),
    };
    // Only a blocked write has no answer that would show a wrong body.
    const { format, value } = parseBody(write.kind === 'request' && write.held ? write.body : '');
    for (const { describe, apply } of format === 'json' ? valueChanges(value, [], (body) => body, redactor) : []) {
      yield {
        describe: () => `in the body of ${name}, ${describe()}`,
        apply: () => ({
          ...call,
          effects: effects.map((one) => (one === write ? { ...write, body: JSON.stringify(apply()) } : one)),
        }),
      };
    }
  }
}

export function* changesOf(call: CallRecord, redactor: Redactor): Generator<Change<CallRecord>> {
  yield* writeChanges(call, redactor);
  // What a tool answers once its write has been blocked is not what it answers a user.
  if (writesOf(call.effects).some(({ held }) => held)) return;
  if (call.status === 'failed') {
    yield { describe: () => 'another error message', apply: () => ({ ...call, error: 'changed' }) };
  }
  if (call.status !== 'completed' && call.status !== 'refused') return;
  for (const { describe, apply } of valueChanges(call.value, [], (value) => value, redactor)) {
    yield {
      describe,
      apply: () => {
        const value = apply();
        return { ...call, value, output: rewrap(call, value) };
      },
    };
  }
}
