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
  kind: 'given' | 'required' | 'everything' | 'boundary' | 'markup' | 'invalid';
  input: JsonObject;
  /** What the tool's schema says of the input; `unchecked` if the schema itself is broken. */
  validity: 'valid' | 'invalid' | 'unchecked';
  /** Why the schema forbids it. */
  errors: string[];
  /** The one place where it differs from an ordinary input. Without `value`, that place is left out. */
  change?: { path: Path; value?: Json };
}

export interface ProbeOptions {
  seed: string;
  today: Date;
  known?: (parameter: string) => Json[];
}

const MOST = { boundary: 24, markup: 8, invalid: 16 };
const ATTEMPTS = 12;
const KNOWN_VALUES_TRIED = 3;

/** The first of each list, then the second of each, so that a limit cuts no parameter out. */
function interleave<T>(lists: T[][]): T[] {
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

  constructor(schema: JsonObject, options: ProbeOptions) {
    this.#schema = schema;
    this.#options = options;
  }

  given(input: JsonObject): Probe {
    this.#made.add(stableJson(input));
    return this.#judge('given', input);
  }

  /** Ordinary inputs: only what is required, and everything. Empty if we could make none that is valid. */
  ordinary(): Probe[] {
    if (nestsDeeperThan(this.#schema, LIMITS.nesting)) return [];
    const probes = [this.#ordinary('required', 0), this.#ordinary('everything', 0)];
    return probes.filter((probe) => probe !== undefined).filter((probe) => this.#isNew(probe));
  }

  /** Ordinary inputs with the site's other identifiers, for when the first were turned down. */
  alternatives(): Probe[] {
    const probes = Array.from({ length: KNOWN_VALUES_TRIED }, (_, at) => this.#ordinary('required', at + 1));
    return probes.filter((probe) => probe !== undefined).filter((probe) => this.#isNew(probe));
  }

  boundaries(base: JsonObject): Probe[] {
    return this.#vary('boundary', base, (slot) => allowedValues(slot, this.#context('none', 0, 0)));
  }

  invalid(base: JsonObject): Probe[] {
    return this.#vary('invalid', base, (slot) => forbiddenValues(slot, this.#context('none', 0, 0)));
  }

  /** One for each text, with the longest markup that the schema allows there. */
  markup(base: JsonObject): Probe[] {
    return this.#vary('markup', base, ({ path, value }, at) => {
      const allowed = (text: string): boolean => this.#judge('markup', withValue(base, path, text)).errors.length === 0;
      const text = typeof value === 'string' ? markupTexts(at + 1).find(allowed) : undefined;
      return text ? [text] : [];
    });
  }

  #vary(
    kind: keyof typeof MOST,
    base: JsonObject,
    valuesFor: (slot: Slot, at: number) => (Json | undefined)[],
  ): Probe[] {
    const changes = slotsOf(base, this.#schema).map((slot, at) =>
      valuesFor(slot, at).map((value) => ({ path: slot.path, value })),
    );
    const probes: Probe[] = [];
    for (const change of interleave(changes)) {
      if (probes.length === MOST[kind] || this.#tooSlow) break;
      const probe = { ...this.#judge(kind, withValue(base, change.path, change.value)), change };
      if ((probe.validity === 'invalid') === (kind === 'invalid') && this.#isNew(probe)) probes.push(probe);
    }
    return probes;
  }

  #ordinary(kind: 'required' | 'everything', knownAt: number): Probe | undefined {
    for (let attempt = 0; attempt < ATTEMPTS && !this.#tooSlow; attempt++) {
      const optional = attempt >= ATTEMPTS / 2 ? 'some' : kind === 'required' ? 'none' : 'all';
      const input = makeValue('', this.#schema, this.#context(optional, attempt, knownAt));
      const probe = this.#judge(kind, isObject(input) ? input : {});
      if (probe.validity !== 'invalid') return probe;
    }
    return undefined;
  }

  #context(optional: SampleContext['optional'], attempt: number, knownAt: number): SampleContext {
    const { seed, today, known } = this.#options;
    return {
      root: this.#schema,
      random: seededRandom(`${seed}:${attempt}`),
      today,
      optional,
      shuffle: attempt > 0,
      // A site may give as a number what it takes as text.
      known: (name) => (known?.(name) ?? []).slice(knownAt, knownAt + 1).flatMap((value) => [value, String(value)]),
      budget: { left: this.#tooSlow ? 0 : 5_000 },
    };
  }

  #judge(kind: Probe['kind'], input: JsonObject): Probe {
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
