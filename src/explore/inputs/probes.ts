import type { Path } from '../../model/path.ts';
import { allowedValues, forbiddenValues } from '../../schema/sample/edges.ts';
import { markupTexts } from '../../schema/sample/markup.ts';
import { seededRandom } from '../../schema/sample/random.ts';
import { type Slot, slotsOf, withValue } from '../../schema/sample/slots.ts';
import { makeValue, type SampleContext } from '../../schema/sample/values.ts';
import { checkAgainstSchema } from '../../schema/validate.ts';
import { isObject, type Json, type JsonObject, nestsDeeperThan, stableJson } from '../../util/json.ts';
import { LIMITS } from '../../util/limits.ts';

export interface Probe {
  kind: 'given' | 'required' | 'everything' | 'made-up' | 'boundary' | 'markup' | 'invalid';
  input: JsonObject;
  /** What the tool's schema says of the input; `unchecked` if the schema itself is broken. */
  validity: 'valid' | 'invalid' | 'unchecked';
  /** Why the schema forbids it. */
  errors: string[];
  /** The one place where it differs from an ordinary input. Without `value`, that place is left out. */
  change?: { path: Path; value?: Json };
  /** What a `made-up` probe has made up. Its answer is the one that the tool gives for something unknown. */
  madeUp?: 'identifier' | 'text';
  /** It has an edge case where an id belongs. An empty id in a URL gives the list, which is no answer to the call. */
  spoilsIdentifier?: true;
}

export interface ProbeOptions {
  seed: string;
  today: Date;
  /** The browser types a number into a form's text field, so the page gets valid text. */
  isForm?: boolean;
}

export const MOST_PROBES = { boundary: 24, markup: 8, invalid: 16 };
const ATTEMPTS = 12;

/** The first of each list, then the second of each, so that a limit cuts no parameter out. */
export function interleave<T>(lists: T[][]): T[] {
  const longest = Math.max(0, ...lists.map((list) => list.length));
  return Array.from({ length: longest }, (_, at) => lists.flatMap((list) => list.slice(at, at + 1))).flat();
}

/** Makes the inputs for one tool. Each is checked against the schema before it is called valid or invalid. */
export class ProbeMaker {
  readonly #schema: JsonObject;
  readonly #options: ProbeOptions;
  readonly #made = new Set<string>();
  /** A check ran into its deadline, as each further one would. */
  #tooSlow = false;
  #marks = 0;

  constructor(schema: JsonObject, options: ProbeOptions) {
    this.#schema = schema;
    this.#options = options;
  }

  given(input: JsonObject): Probe {
    this.#made.add(stableJson(input));
    return this.judge('given', input);
  }

  /** Ordinary inputs: only what is required, and everything. Empty if we could make none that is valid. */
  ordinary(): Probe[] {
    if (nestsDeeperThan(this.#schema, LIMITS.nesting)) return [];
    const probes = [this.#ordinary('required'), this.#ordinary('everything')];
    return probes.filter((probe) => probe !== undefined).filter((probe) => this.#isNew(probe));
  }

  /** The next values that the schema suggests for one place, such as its other examples. */
  otherSamples({ name, written }: Slot): (string | number)[] {
    const values = [1, 2].map((skip) => makeValue(name, written, this.#context('none', 0), 1, skip));
    return values.filter((value) => typeof value === 'string' || typeof value === 'number');
  }

  /** Here and below, `only` limits the changes to one parameter. */
  boundaries(base: JsonObject, only?: string): Probe[] {
    return this.#vary('boundary', base, only, (slot) => allowedValues(slot, this.#context('none', 0)));
  }

  invalid(base: JsonObject, only?: string): Probe[] {
    return this.#vary('invalid', base, only, (slot) =>
      forbiddenValues(slot, this.#context('none', 0)).filter(
        (value) => !(this.#options.isForm && typeof value === 'number' && typeof slot.value === 'string'),
      ),
    );
  }

  /** One for each text, with the longest markup that the schema allows there. */
  markup(base: JsonObject, only?: string): Probe[] {
    return this.#vary('markup', base, only, ({ path, value }) => {
      if (typeof value !== 'string') return [];
      const allowed = (text: string): boolean => this.judge('markup', withValue(base, path, text)).errors.length === 0;
      const text = markupTexts(++this.#marks).find(allowed);
      return text ? [text] : [];
    });
  }

  #vary(
    kind: keyof typeof MOST_PROBES,
    base: JsonObject,
    only: string | undefined,
    valuesFor: (slot: Slot) => (Json | undefined)[],
  ): Probe[] {
    const changes = slotsOf(base, this.#schema)
      .filter(({ path }) => only === undefined || path[0] === only)
      .map((slot) => valuesFor(slot).map((value) => ({ path: slot.path, value })));
    const probes: Probe[] = [];
    for (const change of interleave(changes)) {
      if (probes.length === MOST_PROBES[kind] || this.#tooSlow) break;
      const probe = { ...this.judge(kind, withValue(base, change.path, change.value)), change };
      if ((probe.validity === 'invalid') === (kind === 'invalid') && this.#isNew(probe)) probes.push(probe);
    }
    return probes;
  }

  #ordinary(kind: 'required' | 'everything'): Probe | undefined {
    for (let attempt = 0; attempt < ATTEMPTS && !this.#tooSlow; attempt++) {
      const optional = attempt >= ATTEMPTS / 2 ? 'some' : kind === 'required' ? 'none' : 'all';
      const input = makeValue('', this.#schema, this.#context(optional, attempt));
      const probe = this.judge(kind, isObject(input) ? input : {});
      if (probe.validity !== 'invalid') return probe;
    }
    return undefined;
  }

  #context(optional: SampleContext['optional'], attempt: number): SampleContext {
    const { seed, today } = this.#options;
    return {
      root: this.#schema,
      random: seededRandom(`${seed}:${attempt}`),
      today,
      optional,
      shuffle: attempt > 0,
      budget: { left: this.#tooSlow ? 0 : 5_000 },
    };
  }

  judge(kind: Probe['kind'], input: JsonObject): Probe {
    const verdict = checkAgainstSchema(input, this.#schema, 'the input');
    const errors = verdict.kind === 'invalid' ? verdict.errors : [];
    this.#tooSlow ||= errors.some((error) => error.includes('did not finish'));
    return { kind, input, validity: verdict.kind, errors };
  }

  #isNew({ input }: Probe): boolean {
    const key = stableJson(input);
    return !this.#made.has(key) && Boolean(this.#made.add(key));
  }
}
