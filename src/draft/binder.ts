// Turns recorded input into what a routine holds: inputs, keys, references, and as few literals as can be.

import { KEY_FORMS, type KeyForm } from '../features/routine/format.ts';
import { newKey } from '../features/routine/secrets.ts';
import { formatPath, type Path, valueAt } from '../model/path.ts';
import type { Tool } from '../model/records.ts';
import { checkAgainstSchema } from '../schema/validate.ts';
import { isIdempotencyKey } from '../semantics/idempotency-keys.ts';
import { REDACTED, type Redactor } from '../semantics/redact.ts';
import { looksLikeId } from '../semantics/request-fingerprint.ts';
import { usageError } from '../util/errors.ts';
import { isObject, type Json, type JsonObject, own, stableJson } from '../util/json.ts';
import { decodeComponent } from '../util/text.ts';
import { withReferences } from './given.ts';
import { type Drafting, Sources } from './sources.ts';
import { fieldOf, looksPersonal, spelling, takeName } from './values.ts';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** The schema of one field, where `properties` lead to it. */
export function schemaAt(schema: JsonObject, path: Path): JsonObject | undefined {
  const found = valueAt(
    schema,
    path.flatMap((key) => (typeof key === 'number' ? ['items'] : ['properties', key])),
  );
  return isObject(found) ? found : undefined;
}

interface Target {
  name: string;
  tool: Tool;
  /** Where the user said that its request key is. */
  keyPaths: Path[];
}

export class Binder {
  readonly keys: Record<string, KeyForm> = {};
  readonly sources: Sources;
  /** Values that were typed, so that their echo in a result is not taken for their source. */
  readonly typed = new Set<string>();
  readonly #draft: Drafting;
  readonly #redactor: Redactor;
  readonly #account: { id: string; reference: string } | undefined;
  /** References to keys, by their recorded value. */
  readonly #keys = new Map<string, string>();

  constructor(draft: Drafting, redactor: Redactor, account?: { id: string; reference: string }) {
    this.#draft = draft;
    this.#redactor = redactor;
    this.#account = account;
    this.sources = new Sources(draft);
  }

  input(target: Target, input: JsonObject): JsonObject {
    const bound = this.#members(target, input, []) as JsonObject;
    for (const path of target.keyPaths.filter((each) => valueAt(input, each) === undefined)) {
      if (path.length > 1 || !schemaAt(target.tool.inputSchema, path)) {
        throw usageError(
          'usage',
          `${target.tool.name} has no input ${formatPath(path)} to hold a request key. Check --key.`,
        );
      }
      bound[String(path[0])] = this.#key(target, path, undefined);
    }
    return bound;
  }

  /** A URL with references for its known parts. The start page's can only use inputs. */
  link(url: string, isStart: boolean): string {
    const { given } = this.#draft;
    return url.replace(/(?<=[/=])[^/?&#=]+(?=$|[/?&#])|\$\{/g, (part, at: number) => {
      if (part === '${' || url.slice(0, at).endsWith('://')) return part.replaceAll('${', () => '$${');
      const [word, field = ''] = [decodeComponent(part), /([\w-]+)=$/.exec(url.slice(0, at))?.[1]];
      if (word === this.#account?.id) return isStart ? given.add('account', word) : this.#account.reference;
      if (word.includes(REDACTED)) return given.add(field || 'secret', word);
      const fetched =
        !isStart && looksLikeId(word)
          ? this.sources.reference(word, field || 'id', 'A part of a URL', false)
          : undefined;
      return given.inCall(word, field) ?? fetched ?? part.replaceAll('${', () => '$${');
    });
  }

  #members(target: Target, value: JsonObject | Json[], path: Path): Json {
    if (Array.isArray(value)) return value.map((item, at) => this.#bind(target, item, [...path, at]));
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, this.#bind(target, item, [...path, key])]),
    );
  }

  #bind(target: Target, value: Json, path: Path): Json {
    const { given, notes } = this.#draft;
    const [field, subject] = [fieldOf(path), `${target.name}'s ${formatPath(path)}`];
    const isKey = target.keyPaths.some((each) => stableJson(each) === stableJson(path));
    if (isKey) return this.#key(target, path, value);
    const earlierKey =
      isIdempotencyKey(field) || spelling(value).length > 5 ? this.#keys.get(spelling(value)) : undefined;
    // An option of a list, or a hidden value, is in many results without having come from one.
    const byName = value === REDACTED || own(schemaAt(target.tool.inputSchema, path) ?? {}, 'enum') !== undefined;
    const found =
      earlierKey ??
      (value === REDACTED ? undefined : given.inCall(value, field)) ??
      this.sources.reference(value, field, subject, byName);
    if (found) return found;
    if (typeof value === 'object' && value !== null) return this.#members(target, value, path);

    const writes = !target.tool.annotations.readOnly;
    if (isIdempotencyKey(field) && writes && value) {
      notes.push(`${subject} was taken for a request key, so each run makes a new one.`);
      return this.#key(target, path, value);
    }
    const text = spelling(value);
    const isHidden = text.includes(REDACTED) || this.#redactor.text(text) !== text;
    if (isHidden || (this.#redactor.isSecretName(field) && typeof value !== 'boolean' && value)) {
      notes.push(`${subject} looks like a secret, so it is not in the file. Each run takes it as an input.`);
      return given.add(field, value);
    }
    this.typed.add(text);
    const inText = given.inText();
    const account = this.#account;
    if (account) inText.set(account.id, () => account.reference);
    const bound = typeof value === 'string' ? withReferences(value, inText) : value;
    const source = this.sources.mentioning(value);
    const advice = `To enter it on each run, save with --input ${field}=VALUE.`;
    if (looksPersonal(field, typeof bound === 'string' ? bound.replace(/\$\{[^{}]*\}/g, '') : bound)) {
      notes.push(`${subject} looks personal, and stands in the file as it was typed. ${advice}`);
    } else if (source && bound === value) {
      notes.push(
        `${subject} stands inside a text of ${source}, so it cannot be fetched afresh and stays as it was. ${advice}`,
      );
    } else if (writes && UUID.test(text)) {
      notes.push(
        `${subject} is sent again as it was. If it is a request key, save with --key ${target.tool.name}:${formatPath(path)}.`,
      );
    }
    return bound;
  }

  #key({ tool }: Target, path: Path, recorded: Json | undefined): string {
    const known = recorded === undefined ? undefined : this.#keys.get(spelling(recorded));
    if (known) return known;
    const schema = schemaAt(tool.inputSchema, path) ?? {};
    const form = KEY_FORMS.find((each) => checkAgainstSchema(newKey(each), schema).kind !== 'invalid');
    if (!form) {
      const fact = `${tool.name}'s ${formatPath(path)} takes neither a UUID, nor 16 or 32 hex digits, nor a large number`;
      throw usageError('usage', `${fact}, so no request key can be made for it. Make it an input with --input.`);
    }
    const name = takeName(fieldOf(path), new Set([...Object.keys(this.keys), 'env']));
    this.keys[name] = form;
    if (recorded !== undefined) this.#keys.set(spelling(recorded), `\${keys.${name}}`);
    return `\${keys.${name}}`;
  }
}
