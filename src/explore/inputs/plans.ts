// Puts the site's own values into a tool's input, together with the calls that produce them.
import type { Path } from '../../model/path.ts';
import type { Tool } from '../../model/records.ts';
import { type Slot, slotsOf, withValue } from '../../schema/sample/slots.ts';
import { impliedFormat } from '../../schema/sample/texts.ts';
import { unusedValue } from '../../schema/sample/unused.ts';
import { fits } from '../../schema/sample/values.ts';
import { textAt } from '../../schema/walk.ts';
import { isObject, type Json, own, propertiesOf, sameJson } from '../../util/json.ts';
import { termsOf } from '../../util/words.ts';
import { changedState, onlyReads, saysReadOnly } from '../probing/grade.ts';
import { isSameTool } from '../probing/stage.ts';
import { type Binding, mergeSteps, type RecipeStep, renumber } from '../recipe.ts';
import { phrasesIn } from '../values/answers.ts';
import { isIdentifier, isOpen } from '../values/identifiers.ts';
import {
  type Candidate,
  type KnownValue,
  type KnownValues,
  LIKELY,
  LIKELY_ID,
  type Producer,
  shapeOf,
} from '../values/known.ts';
import { interleave, type Probe, type ProbeMaker } from './probes.ts';

/** A probe, and the calls to make before it. */
export interface Plan {
  probe: Probe;
  setup: RecipeStep[];
  bindings: Binding[];
}

const MOST = { slots: 8, perSlot: 6, combinations: 4, states: 3, steps: 6 };

const sourcePath = ({ source }: KnownValue): Path => (source?.kind === 'answer' ? source.path : []);
function sharedDepth(a: Path, b: Path): number {
  const differsAt = a.findIndex((key, at) => key !== b[at]);
  return differsAt < 0 ? a.length : differsAt;
}

const hasFormat = ({ name, schema }: Slot): boolean => Boolean(schema.format ?? impliedFormat(name, schema));

/** Where a description asks for a date or a URL, an agent sends nothing else, so a crash on a heading is no fault. */
function keepsFormat(slot: Slot, value: string | number): boolean {
  const format = typeof slot.value === 'string' && !slot.schema.format && impliedFormat(slot.name, slot.schema);
  if (!format || shapeOf(value) === shapeOf(slot.value)) return true;
  return /^(uri|email|uuid)$/.test(format) && fits(value, { format });
}

export class Planner {
  readonly #tool: Tool;
  readonly #beside: Tool[];
  readonly #known: KnownValues;
  readonly #maker: ProbeMaker;

  /** How many steps of each setup make the tool appear. */
  readonly #appearsAfter: number;

  constructor(
    { tool, beside, after }: { tool: Tool; beside: Tool[]; after: RecipeStep[] },
    known: KnownValues,
    maker: ProbeMaker,
  ) {
    this.#tool = tool;
    this.#appearsAfter = after.length;
    this.#beside = beside;
    this.#known = known;
    this.#maker = maker;
  }

  /** `plan` with the likeliest known value for each identifier among its parameters, or among `only` these. */
  withIdentifiers(plan: Plan, only?: string[]): Plan {
    const slots = this.#slots(plan).filter(
      (slot) => this.#isId(slot) && (only?.includes(String(slot.path[0])) ?? true),
    );
    return this.#fill(plan, slots, 0) ?? plan;
  }

  /**
   * What else to try after `plan` got no real answer, the likeliest first: other known values, what the `answer`
   * itself suggests, and the `states` that other tools create.
   */
  alternatives(plan: Plan, answer: string, states: Producer[]): Plan[] {
    const isBlamed = ({ name, value }: Slot): boolean => answer.includes(name) || answer.includes(String(value));
    const slots = this.#slots(plan).sort((a, b) => Number(isBlamed(b)) - Number(isBlamed(a)));
    const ids = slots.filter((slot) => this.#isId(slot));
    const combined = Array.from({ length: MOST.combinations }, (_, rank) => [
      this.#fill(plan, [...new Set([...ids, ...slots])], rank),
      this.#fill(plan, ids, rank),
    ]);
    const single = slots.map((slot) => {
      // The items of a list are mostly described by the list.
      const parameter = own(propertiesOf(this.#tool.inputSchema), String(slot.path[0]));
      const described = slot.path.length > 1 && isObject(parameter) ? textAt(parameter.description) : '';
      const hints = [described, answer, this.#tool.description].flatMap((text) => phrasesIn(text, []));
      const known = this.#candidates(slot);
      const sampled = this.#maker.otherSamples(slot).map((value) => ({ value, key: [], context: [] }));
      const guesses = typeof slot.value === 'string' ? [hints.filter(({ value }) => fits(value, slot.schema))] : [];
      const unlikely = interleave<KnownValue>([...guesses, known.filter(({ score }) => score < LIKELY), sampled]);
      return [...known.filter(({ score }) => score >= LIKELY), ...unlikely]
        .filter(({ value }) => value !== slot.value && keepsFormat(slot, value))
        .slice(0, slots.length > 1 ? MOST.perSlot : 2 * MOST.perSlot)
        .map((value) => this.#bind(plan, slot, value));
    });
    const rebound = interleave([combined.flat(), interleave(single)]).map(
      (each) => each && withoutUnusedReads(each, this.#appearsAfter),
    );
    const plans = interleave([rebound, this.#inStates(plan, states)]);
    return plans.filter((each): each is Plan => each !== undefined && each.probe.validity !== 'invalid');
  }

  /** `plan` with a value that the site cannot know in one place. Identifiers go first; without one, required texts. */
  controls(plan: Plan): Plan[] {
    const slots = this.#slots(plan);
    const ids = slots.filter((slot) => this.#isId(slot));
    const texts = slots.filter((slot) => typeof slot.value === 'string' && slot.required && !hasFormat(slot));
    return (ids.length ? ids.slice(0, 3) : texts.slice(0, 1)).flatMap((slot) => {
      const value = unusedValue(slot, 0);
      if (value === undefined) return [];
      const probe = this.#maker.judge('made-up', withValue(plan.probe.input, slot.path, value));
      const madeUp = ids.length ? 'identifier' : 'text';
      return probe.validity === 'invalid'
        ? []
        : [withProbe(plan, { ...probe, madeUp, change: { path: slot.path, value } })];
    });
  }

  /** A variation of `plan`'s input, after the same setup. */
  varied(plan: Plan, probe: Probe): Plan {
    const { path, value } = probe.change ?? {};
    const spoils =
      value !== undefined && this.#slots(plan).some((slot) => sameJson(slot.path, path) && this.#isId(slot));
    const varied = withProbe(plan, spoils && probe.kind === 'boundary' ? { ...probe, spoilsIdentifier: true } : probe);
    return varied.bindings.length < plan.bindings.length ? withoutUnusedReads(varied, this.#appearsAfter) : varied;
  }

  /** `plan` with one place at a time made unique, for a tool that refuses a duplicate. */
  withFreshValues(plan: Plan): Plan[] {
    return this.#slots(plan)
      .filter((slot) => !plan.bindings.some(({ at }) => sameJson(at, slot.path)))
      .filter((slot) => (this.#isId(slot) || typeof slot.value === 'string') && unusedValue(slot, 1) !== undefined)
      .sort((a, b) => Number(this.#isId(b)) - Number(this.#isId(a)))
      .slice(0, 3)
      .map(({ path }) => ({ ...plan, bindings: [...plan.bindings, { at: path, source: { kind: 'fresh' } }] }));
  }

  #slots({ probe }: Plan): Slot[] {
    return slotsOf(probe.input, this.#tool.inputSchema).filter(isOpen).slice(0, MOST.slots);
  }

  #isId(slot: Slot): boolean {
    return isIdentifier(slot, this.#beside);
  }

  #candidates(slot: Slot): Candidate[] {
    const { default: _, ...rules } = slot.schema;
    const ranked = this.#known.candidates(this.#tool, slot, this.#beside);
    return ranked.slice(0, 60).filter(({ value }) => fits(value, rules) && keepsFormat(slot, value));
  }

  /** The first slot takes its candidate of that `rank`; the others prefer values of the same record. */
  #fill(plan: Plan, slots: Slot[], rank: number): Plan | undefined {
    let [filled, anchor]: [Plan, Candidate?] = [plan];
    const used: Json[] = [];
    for (const slot of slots) {
      const likely = this.#candidates(slot).filter(({ score }) => score >= (this.#isId(slot) ? LIKELY_ID : LIKELY));
      const first: Candidate | undefined = anchor;
      const closeness = (each: Candidate): number =>
        each.score +
        (first && each.producer === first.producer ? 0.5 + sharedDepth(sourcePath(each), sourcePath(first)) / 10 : 0);
      const ranked = likely.toSorted((a, b) => closeness(b) - closeness(a));
      const [best] = ranked;
      const unused = ranked.find(({ value, score }) => !used.includes(value) && score > (best?.score ?? 0) - 1);
      const chosen: Candidate | undefined = first ? (unused ?? (best && secondOf(best))) : ranked[rank];
      if (!chosen) continue;
      anchor ??= chosen;
      used.push(chosen.value);
      filled = this.#bind(filled, slot, chosen);
    }
    return anchor && filled.probe.validity !== 'invalid' ? filled : undefined;
  }

  #bind(plan: Plan, { path }: Slot, { value, producer, source }: KnownValue): Plan {
    const probe = this.#maker.judge(plan.probe.kind, withValue(plan.probe.input, path, value));
    const bindings = plan.bindings.filter(({ at }) => !sameJson(at, path));
    const merged = producer ? this.#after(plan, producer) : { steps: plan.setup, positions: [] };
    // The producer cannot run before this tool, so the value is tried as it was seen.
    if (!merged) return { ...plan, probe, bindings };
    if (source) bindings.push({ at: path, source: renumber(source, merged.positions) });
    return { probe, setup: merged.steps, bindings };
  }

  /** Undefined where the producer's calls are not on offer, or take the tool away. */
  #after({ setup }: Plan, { steps, catalog }: Producer): ReturnType<typeof mergeSteps> | undefined {
    const merged = mergeSteps(setup, steps);
    const [next] = merged.steps.slice(setup.length);
    if (!next) return merged;
    const isOffered = !setup.length || this.#beside.some((tool) => isSameTool(tool, next.tool));
    const stays = catalog.some((tool) => isSameTool(tool, this.#tool));
    // A producer that was recorded before the tool appeared says nothing of whether it stays.
    const leavesPage = steps.at(-1)?.call.effects.some(({ kind }) => kind === 'navigation');
    return isOffered && (stays || !leavesPage) && merged.steps.length <= MOST.steps ? merged : undefined;
  }

  #inStates(plan: Plan, states: Producer[]): Plan[] {
    const words = termsOf(`${this.#tool.name} ${this.#tool.description}`);
    // Tools that take input are those that add something; one without it more often clears. The shortest is tried first.
    const relevance = ({ steps }: Producer): number => {
      const { tool, input } = steps.at(-1) as RecipeStep;
      const shared = termsOf(tool.name).filter((term) => term.length > 2 && words.includes(term));
      return shared.length + Math.min(Object.keys(input).length, 1) - 0.6 * steps.length;
    };
    return states
      .filter(({ steps }) => !steps.some(({ tool }) => isSameTool(tool, this.#tool)))
      .sort((a, b) => relevance(b) - relevance(a))
      .map((state) => this.#after(plan, state)?.steps ?? [])
      .filter((setup) => setup.length > plan.setup.length)
      .slice(0, MOST.states)
      .sort((a, b) => a.length - b.length)
      .map((setup) => ({ ...plan, setup }));
  }
}

/** Another probe after the same setup. What it changes is no longer bound. */
function withProbe({ setup, bindings }: Plan, probe: Probe): Plan {
  const changed = probe.change?.path;
  const isChanged = ({ at }: Binding): boolean => changed !== undefined && sharedDepth(changed, at) === changed.length;
  return { probe, setup, bindings: bindings.filter((binding) => !isChanged(binding)) };
}

/** Drops the reads that produced a value which has since been replaced. The first `kept` steps stay. */
function withoutUnusedReads(plan: Plan, kept: number): Plan {
  const sources = [plan, ...plan.setup].flatMap(({ bindings }) => bindings.map(({ source }) => source));
  const isUsed = (at: number): boolean =>
    sources.some((source) => source.kind === 'page' || (source.kind === 'answer' && source.step === at));
  const unused = plan.setup.findLastIndex(
    ({ tool, call }, at) => at >= kept && onlyReads(tool) && !changedState(call, tool) && !isUsed(at),
  );
  if (unused < 0) return plan;
  const positions = plan.setup.map((_, at) => (at > unused ? at - 1 : at));
  const moved = <T extends { bindings: Binding[] }>(each: T): T => ({
    ...each,
    bindings: each.bindings.map(({ at, source }) => ({ at, source: renumber(source, positions) })),
  });
  return withoutUnusedReads({ ...moved(plan), setup: plan.setup.toSpliced(unused, 1).map(moved) }, kept);
}

/** For a tool that joins two things of a kind, of which one is known: the producer's call is made once more. */
function secondOf(first: Candidate): Candidate {
  const { producer, source } = first;
  const last = producer?.steps.at(-1);
  if (!producer || !last || saysReadOnly(last.tool)) return first;
  const slot = slotsOf(last.input, last.tool.inputSchema).find(({ value }) => String(value) === String(first.value));
  const value = (slot && unusedValue(slot, 1)) as Candidate['value'] | undefined;
  const again = slot && value !== undefined ? { ...last, input: withValue(last.input, slot.path, value) } : last;
  return {
    ...first,
    value: value ?? first.value,
    producer: { ...producer, steps: [...producer.steps, again] },
    source: source?.kind === 'answer' ? { ...source, step: producer.steps.length } : source,
  };
}
