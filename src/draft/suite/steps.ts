// Writes a recipe as the steps of a test. Ids become references, and dates are counted from the day of the run.
import type { Binding, RecipeStep } from '../../explore/recipe.ts';
import { writesOf } from '../../model/calls.ts';
import { valueAt } from '../../model/path.ts';
import type { Tool } from '../../model/records.ts';
import { daysToMonday, relativeDate } from '../../model/relative-dates.ts';
import { withValue } from '../../schema/sample/slots.ts';
import { isRefusal } from '../../semantics/outcome.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { ISO_DATE, isNearDate } from '../content/volatile.ts';
import { callStep, literal, referenceAt } from '../syntax.ts';
import { fieldOf, partsOf, takeName } from '../values.ts';
import { extractionOf, type Located } from './locate.ts';
import type { PlannedStep, Role, Start } from './scenario.ts';

/** For a tool that goes on waiting for the answer to its blocked write. */
const BLOCKED_WRITE_TIMEOUT_MS = 5_000;

export const submitButtonOf = ({ name }: Tool): string =>
  `form[toolname=${JSON.stringify(name)}] :is(button:not([type]), [type=submit]) >> nth=0`;

/** Future dates keep their weekday and their distance from each other, since sites close at weekends. */
export function withRelativeDates<T extends Json>(value: T, now: Date = new Date()): T {
  const text = JSON.stringify(value);
  const daysTo = (date: string): number =>
    (Date.parse(date) - Date.parse(relativeDate('today', now) ?? '')) / 86_400_000;
  const isMovable = (date: string): boolean => isNearDate(date) && Number.isInteger(daysTo(date));
  const ahead = (text.match(ISO_DATE) ?? [])
    .filter(isMovable)
    .map(daysTo)
    .filter((days) => days > 0);
  const fromMonday = ahead.some((days) => days < daysToMonday(now)) ? 7 - daysToMonday(now) : -daysToMonday(now);
  const reference = (date: string): string => {
    const [anchor, days] = daysTo(date) > 0 ? ['monday', daysTo(date) + fromMonday] : ['today', daysTo(date)];
    return `\${${anchor}${days > 0 ? '+' : ''}${days || ''}}`;
  };
  return JSON.parse(text.replace(ISO_DATE, (date) => (isMovable(date) ? reference(date) : date))) as T;
}

interface CallOptions {
  /** Instead of the recorded input. Its bound values are still replaced. */
  input?: JsonObject;
  /** More keys of the step. */
  extra?: JsonObject;
}

export class StepWriter {
  readonly #steps: PlannedStep[] = [];
  readonly #names = new Set(['key', 'env', '__proto__', 'link', 'found', 'today', 'monday']);
  /** The setup calls so far, with the name of each. */
  readonly #setup: { name: string; recorded: RecipeStep }[] = [];
  readonly #given: Start['references'];
  readonly #references = new Map<string, string | undefined>();
  /** Where the page shows each value that a binding reads from it, by the binding's key. */
  readonly #located: ReadonlyMap<string, Located>;

  constructor(start: Start, setup: RecipeStep[], located: ReadonlyMap<string, Located> = new Map()) {
    this.#located = located;
    this.#given = start.references;
    for (const step of start.steps) this.add(step, 'setup');
    for (const recorded of setup) this.#setup.push({ name: this.complete(recorded, 'setup'), recorded });
  }

  /** The steps so far, setup first. */
  steps(): PlannedStep[] {
    const bare = withRelativeDates(this.#steps.map(({ step }) => step));
    const steps = this.#steps.map((planned, at) => ({ ...planned, step: bare[at] as JsonObject }));
    return [...steps.filter(({ role }) => role === 'setup'), ...steps.filter(({ role }) => role !== 'setup')];
  }

  add(step: JsonObject, role: Role, tool?: Tool): void {
    this.#steps.push({ step, role, tool });
  }

  /** One call. Returns its name, which is left out of the test if nothing uses it. */
  call(recorded: Pick<RecipeStep, 'tool' | 'input' | 'bindings'>, role: Role, options: CallOptions = {}): string {
    const { tool } = recorded;
    let input = literal(options.input ?? recorded.input);
    for (const { path, value } of partsOf(input)) {
      if (this.#given?.has(value)) input = withValue(input, path, this.#given.get(value));
    }
    for (const binding of recorded.bindings) {
      const reference = this.#reference(binding, valueAt(recorded.input, binding.at));
      if (reference && valueAt(input, binding.at) !== undefined) input = withValue(input, binding.at, reference);
    }
    const as = takeName(tool.name, this.#names);
    this.add({ ...callStep(tool, input), ...options.extra, as }, role, tool);
    return as;
  }

  /** A call and all that the user does to complete it: accepting its dialogs, submitting its form. */
  complete(recorded: RecipeStep, role: 'setup' | 'answer', input?: JsonObject): string {
    const { tool, call, submitted, confirmed } = recorded;
    const user = role === 'setup' ? role : 'user';
    for (const effect of call.effects) {
      if (effect.kind === 'dialog' && effect.type === 'confirm') this.add({ dialog: 'accept' }, user);
    }
    const hangs = writesOf(call.effects).length > 0 && (call.status === 'canceled' || call.status === 'timed_out');
    const ending: JsonObject = {
      ...(hangs && { timeout: BLOCKED_WRITE_TIMEOUT_MS }),
      ...(role === 'setup' &&
        isRefusal(call) &&
        !writesOf(call.effects).length && { expect: { outcome: call.outcome } }),
    };
    if (confirmed) {
      const name = this.call(recorded, user, { input, extra: { wait: false } });
      this.add({ click: literal(`role=button[name=${JSON.stringify(confirmed.label)}] >> nth=-1`) }, user);
      this.add({ await: name, ...ending }, role, tool);
      return name;
    }
    if (!submitted && call.status !== 'awaiting_user') return this.call(recorded, role, { input, extra: ending });
    const waiting: JsonObject = role === 'setup' ? { expect: { status: 'awaiting_user' } } : {};
    const name = this.call(recorded, role === 'setup' ? role : 'waits', { input, extra: waiting });
    if (!submitted) return name;
    this.add({ click: literal(submitButtonOf(tool)) }, user);
    this.add({ await: name, ...ending }, role, tool);
    return name;
  }

  /** Undefined where the literal has to do. A fresh value needs nothing: no write of a test reaches the server. */
  #reference({ at, source }: Binding, value: Json | undefined): string | undefined {
    const id = JSON.stringify([source, typeof value]);
    if (this.#references.has(id)) return this.#references.get(id);
    let reference: string | undefined;
    if (source.kind === 'answer') {
      const { name, recorded } = this.#setup[source.step] ?? {};
      const whole = name && referenceAt([name, ...source.path]);
      reference = whole && this.#part(whole, valueAt(recorded?.call.value, source.path), value, fieldOf(at));
    } else if (source.kind === 'page') {
      const place = this.#located.get(source.key);
      if (place) {
        const as = takeName(place.text === value ? fieldOf(at) : (place.attribute ?? 'text'), this.#names);
        this.add(
          { read: literal(place.selector), ...(place.attribute && { attribute: place.attribute }), as },
          'setup',
        );
        const shown = typeof value === 'number' ? Number(place.value) : place.value;
        reference = this.#part(`\${${as}}`, place.text, shown, fieldOf(at));
      }
    }
    this.#references.set(id, reference);
    return reference;
  }

  /** A reference to `value`, which is `found` itself, the same in another type, or a word of it. */
  #part(whole: string, found: Json | undefined, value: Json | undefined, field: string): string | undefined {
    if (found === value) return whole;
    const extract = String(found) === String(value) ? '.+' : extractionOf(String(found), String(value));
    if (!extract) return undefined;
    const as = takeName(field, this.#names);
    this.add({ extract, from: whole, ...(typeof value === 'number' && { number: true }), as }, 'setup');
    return `\${${as}}`;
  }
}
