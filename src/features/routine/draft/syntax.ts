// How a routine writes inputs, references, idempotency keys and secrets.
import type { Argument, Syntax } from '../../../draft/binder.ts';
import { areRelated, fieldOf, isCommon, type Part, takeName, textOf } from '../../../draft/values.ts';
import { formatPath, type Path } from '../../../model/path.ts';
import { checkAgainstSchema } from '../../../schema/validate.ts';
import { REDACTED } from '../../../semantics/redact.ts';
import { usageError } from '../../../util/errors.ts';
import type { JsonObject } from '../../../util/json.ts';
import { newKey } from '../crypto.ts';
import { KEY_FORMS, type KeyForm } from '../format.ts';
import type { Advice } from './advice.ts';
import { withReferences } from './inputs.ts';
import { type DraftState, Picks } from './picks.ts';

const ACCOUNT_WORDS = 'user account customer member owner';

export class RoutineSyntax implements Syntax {
  readonly keys: Record<string, KeyForm> = {};
  readonly advice: Advice;
  readonly #draft: DraftState;
  readonly #picks: Picks;
  readonly #account: { id: string; reference: string } | undefined;

  constructor(draft: DraftState, account?: { id: string; reference: string }) {
    this.#draft = draft;
    this.advice = draft.advice;
    this.#picks = new Picks(draft);
    this.#account = account;
  }

  input({ value, field, inUrl }: Argument): string | undefined {
    const { inputs, results } = this.#draft;
    if (inUrl && value === this.#account?.id) {
      // The start page opens before the account is read.
      return 'account' in results ? this.#account.reference : inputs.add('account', value);
    }
    return inUrl && textOf(value).includes(REDACTED)
      ? inputs.add(field || 'secret', value)
      : inputs.inCall(value, field);
  }

  /** Refers to the earliest result that holds the value. */
  reference({ value, field, label }: Argument, sources: Part[]): string | undefined {
    const all = sources.map(({ path }) => path);
    const isNamed = (path: Path): boolean => areRelated(field, fieldOf(path));
    // An account's id may be the same small number as anything else's.
    const others = all.filter(([name]) => name !== 'account');
    const places = !areRelated(field, ACCOUNT_WORDS) && (others.length || isCommon(value)) ? others : all;
    const [earliest, ...later] = new Set(places.map(([name]) => String(name)));
    const cost = (path: Path): number => (isNamed(path) ? 0 : 20) + this.#picks.costOf(path);
    const [best] = places.filter(([name]) => name === earliest).sort((a, b) => cost(a) - cost(b));
    if (!best) return undefined;
    const path = formatPath(this.#picks.pathTo(best, field));
    const { notes } = this.#draft;
    if (later.length)
      notes.push(`${label} was in the results of ${[earliest, ...later].join(' and ')}. The earliest is used.`);
    else if (!isNamed(best)) notes.push(`${label} had the same value as ${path}, and is taken from there.`);
    return `\${${path}}`;
  }

  key({ field, label }: Argument, schema: JsonObject): string {
    const form = KEY_FORMS.find((each) => checkAgainstSchema(newKey(each), schema).kind !== 'invalid');
    if (!form) {
      const fact = `${label} takes neither a UUID, nor 16 or 32 hex digits, nor a large number`;
      throw usageError('usage', `${fact}, so no idempotency key can be made for it. Make it an input with --input.`);
    }
    const name = takeName(field, new Set([...Object.keys(this.keys), 'env']));
    this.keys[name] = form;
    return `\${keys.${name}}`;
  }

  secret({ value, field, label }: Argument): string {
    this.#draft.notes.push(`${label} looks like a secret, so it is not in the file. Each run takes it as an input.`);
    return this.#draft.inputs.add(field, value);
  }

  text(value: string): string {
    const references = this.#draft.inputs.inText();
    const account = this.#account;
    if (account) references.set(account.id, () => account.reference);
    return withReferences(value, references);
  }
}
