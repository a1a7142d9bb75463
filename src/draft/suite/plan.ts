// The scenarios for one tool: what it answers or does, what its parameters change, and what it refuses.
import type { Observation, Subject } from '../../explore/audit.ts';
import { saysReadOnly } from '../../explore/probing/grade.ts';
import type { Recipe, RecipeStep } from '../../explore/recipe.ts';
import type { MappedPage } from '../../explore/site-map.ts';
import { readPageValues } from '../../explore/values/page-values.ts';
import { writesOf } from '../../model/calls.ts';
import { storageChangesOf } from '../../model/storage-changes.ts';
import { isFailure, succeeded } from '../../semantics/outcome.ts';
import { soundsLikeReading } from '../../semantics/words.ts';
import { ignore } from '../../util/async.ts';
import type { JsonObject } from '../../util/json.ts';
import { listOf } from '../../util/text.ts';
import { filledSetup, isLocal, isLocalAction, isRepeatable } from './fill.ts';
import { changed, distinctValues, type FilterSearch, findFilters } from './inputs.ts';
import { type Located, locateValue } from './locate.ts';
import { refusedInputs } from './refusals.ts';
import type { Scenario, Start } from './scenario.ts';
import { StepWriter } from './steps.ts';
import { findVariants, forNextRecord, makeSecondRecord } from './variants.ts';

const MOST = { readbacks: 3, singleChanges: 4 };
/** How long a tool that asks the user must stay without an answer. */
const WAITS_MS = 1_500;

/** A tool that says that it only reads, or whose name says so and that was seen to write nothing. */
export function isRead({ tool, recipe }: Subject): boolean {
  return (
    saysReadOnly(tool) ||
    (soundsLikeReading(tool.name) && !writesOf(recipe?.step.call.effects ?? []).length && !recipe?.step.submitted)
  );
}

/** The call that got no answer although its input was valid, and that put something on the page meanwhile. */
const waitingCall = ({ observations }: Subject): Observation | undefined =>
  observations.find(
    ({ probe, call, writes }) =>
      probe.validity === 'valid' &&
      !probe.change &&
      !writes.length &&
      (call.status === 'timed_out' || call.status === 'awaiting_user'),
  );

export class ScenarioPlanner {
  readonly subject: Subject;
  readonly page: MappedPage;
  readonly #start: Start;
  readonly #search: Omit<FilterSearch, 'ask'>;
  readonly #located = new Map<string, Located>();

  constructor(subject: Subject, page: MappedPage, start: Start, search: Omit<FilterSearch, 'ask'>) {
    this.subject = subject;
    this.page = page;
    this.#start = start;
    this.#search = search;
  }

  /** `reads` are the recipes of the site's reads, of which those on this page may show what an action did. */
  async scenarios(reads: RecipeStep[]): Promise<Scenario[]> {
    const { recipe } = this.subject;
    if (!recipe) return this.#waiting();
    await this.#locateValues(recipe);
    // Of a read whose request is blocked, that request is all there is to test.
    const answers = isRead(this.subject) && !writesOf(recipe.step.call.effects).length;
    const own = answers ? await this.#reading(recipe) : await this.#acting(recipe, reads);
    return [...own, ...this.#declining(recipe), ...this.#refusing(recipe)];
  }

  /** The recipe's setup and then its call, for a drill to repeat. */
  async plainCall(recipe: Recipe): Promise<Scenario> {
    await this.#locateValues(recipe);
    return this.#scenario('is called', recipe.setup, (writer) => writer.call(recipe.step, 'answer'));
  }

  #scenario(does: string, setup: RecipeStep[], write: (writer: StepWriter) => void): Scenario {
    const writer = new StepWriter(this.#start, setup, this.#located);
    write(writer);
    return { name: `${this.subject.tool.name} ${does}`, start: this.#start, steps: writer.steps() };
  }

  async #locateValues({ setup, step }: Recipe): Promise<void> {
    const keys = [...setup, step].flatMap(({ bindings }) =>
      bindings.flatMap(({ source }) => (source.kind === 'page' ? source.key : [])),
    );
    if (!keys.length || this.#located.size) return;
    await this.page.lab
      .withTool(this.subject, async ({ page }) => {
        for (const { key, value } of (await readPageValues(page)).filter((each) => keys.includes(each.key))) {
          // Words such as a city or a product's name read better as they are.
          const place = /\d/.test(value) && !value.includes(' ') ? await locateValue(page, value) : undefined;
          if (place) this.#located.set(key, place);
        }
      })
      .catch(ignore);
  }

  async #reading(recipe: Recipe): Promise<Scenario[]> {
    const { setup, step } = recipe;
    const main = this.#scenario('answers', setup, (writer) => {
      writer.complete(step, 'answer');
      for (const next of isRepeatable(step) ? forNextRecord(recipe, this.#start) : []) writer.call(next, 'filter');
    });
    if (step.submitted || step.confirmed) return [main];
    const filters = await this.#find(findFilters, step);
    if (!filters.length) return [main];
    const names = [...new Set(filters.flatMap(Object.keys))];
    const filtered = this.#scenario(`responds to ${listOf(names, 8)}`, setup, (writer) => {
      for (const changes of filters) {
        const bindings = step.bindings.filter(({ at }) => !(String(at[0]) in changes));
        writer.call({ ...step, bindings }, 'filter', { input: { ...step.input, ...changes } });
      }
    });
    return [main, filtered];
  }

  /** Runs a search for inputs on a page of its own. */
  async #find<T>(
    search: (subject: Subject, step: RecipeStep, how: FilterSearch) => Promise<T[]>,
    step: RecipeStep,
  ): Promise<T[]> {
    const subject = this.subject;
    if (!subject.observations.some(({ probe }) => Object.keys(probe.input).length)) return [];
    const wrote = writesOf(step.call.effects).length > 0;
    return this.page.lab
      .withTool(subject, ({ input, call }) =>
        search(subject, step, {
          ...this.#search,
          async ask(changes) {
            const seen = await call(changed(input, changes));
            if (seen.writes.length) return wrote ? null : undefined;
            return succeeded(seen.call) && !seen.leaks.length ? seen.call.value : undefined;
          },
        }),
      )
      .catch(() => []);
  }

  async #acting(recipe: Recipe, reads: RecipeStep[]): Promise<Scenario[]> {
    const { setup, step } = recipe;
    const { effects, status } = step.call;
    const wrote = writesOf(effects).length > 0;
    const isOffered = ({ tool }: Subject | RecipeStep): boolean =>
      this.subject.beside.some(({ name }) => name === tool.name);
    const offered = reads.filter(isOffered);
    const readbacks = wrote || status === 'awaiting_user' ? [] : offered.slice(0, MOST.readbacks);
    const does = wrote ? 'sends its request' : storageChangesOf(effects).length ? 'stores its change' : 'answers';
    const name =
      status === 'awaiting_user' ? 'waits for the user' : step.submitted ? `waits for the user, then ${does}` : does;
    const scenario = (title: string, input?: JsonObject, before = setup): Scenario =>
      this.#scenario(title, before, (writer) => {
        for (const read of readbacks) writer.call(read, 'baseline');
        writer.complete(step, 'answer', input);
        for (const read of readbacks) writer.call(read, 'readback');
      });
    const changes = await this.#acceptedChanges(step);
    const names = Object.keys(changes);
    const filled = filledSetup(
      recipe,
      this.page.subjects.flatMap((each) => (each.recipe && isOffered(each) ? each.recipe : [])),
    );
    const fillers = [...new Set(filled.slice(setup.length).map(({ tool }) => tool.name))];
    return [
      scenario(name),
      ...(names.length ? [scenario(`passes on ${listOf(names, 8)}`, { ...step.input, ...changes })] : []),
      ...(isRepeatable(step) ? await this.#varying(recipe, readbacks) : []),
      ...(fillers.length ? [scenario(`works after ${listOf(fillers, 8)}`, undefined, filled)] : []),
    ];
  }

  async #varying(recipe: Recipe, readbacks: RecipeStep[]): Promise<Scenario[]> {
    const { setup, step } = recipe;
    const found = await this.#find(findVariants, step);
    const inputs = found.length || !isLocal(step) ? found : [[step.input, step.input]];
    const groups = [
      forNextRecord(recipe, this.#start),
      ...inputs.map((group) => group.map((input) => ({ ...step, input }))),
    ].filter(({ length }) => length);
    // One group's calls may use up what the setup made, as removing does.
    const refill = isLocal(step) ? setup.slice(-1).filter(isLocalAction) : [];
    const second = isLocal(step) ? makeSecondRecord(recipe, this.page.subjects, this.#start) : [];
    const scenario = this.#scenario('handles other values', setup, (writer) => {
      for (const made of second) writer.call(made, 'variant');
      for (const read of readbacks) writer.call(read, 'baseline');
      for (const group of groups) {
        for (const made of group === groups[0] ? [] : refill) writer.call(made, 'variant');
        for (const variant of group) {
          writer.call(variant, 'variant');
          for (const read of readbacks) writer.call(read, 'readback');
        }
      }
    });
    return groups.length ? [scenario] : [];
  }

  /** As many of the distinct values as the tool takes together. */
  async #acceptedChanges(step: RecipeStep): Promise<JsonObject> {
    const all = distinctValues(this.subject, step);
    const accepts = (changes: JsonObject): Promise<boolean | undefined> =>
      this.page.lab
        .withTool(this.subject, async ({ input, call }) => {
          const seen = await call({ ...input, ...changes });
          return !seen.crash && (seen.writes.length > 0 || succeeded(seen.call));
        })
        .catch(ignore);
    if (!all.length || (await accepts(Object.fromEntries(all)))) return Object.fromEntries(all);
    const taken: JsonObject = {};
    for (const [name, value] of all.length > 1 ? all.slice(0, MOST.singleChanges) : []) {
      if (await accepts({ ...taken, [name]: value })) taken[name] = value;
    }
    return taken;
  }

  #declining({ setup, step }: Recipe): Scenario[] {
    if (step.confirmed) {
      const extra = { timeout: WAITS_MS };
      return [this.#scenario('waits for the user', setup, (writer) => writer.call(step, 'waits', { extra }))];
    }
    if (!step.call.effects.some((effect) => effect.kind === 'dialog' && effect.type === 'confirm') || step.submitted)
      return [];
    return [
      this.#scenario('writes nothing if the user declines', setup, (writer) => {
        writer.add({ dialog: 'dismiss' }, 'user');
        writer.call(step, 'waits');
      }),
    ];
  }

  #refusing(recipe: Recipe): Scenario[] {
    const refused = refusedInputs(this.subject, recipe);
    if (!refused.length) return [];
    return [
      this.#scenario('refuses invalid input', recipe.setup, (writer) => {
        for (const { seen, input } of refused) {
          const extra: JsonObject = seen.probe.validity === 'invalid' ? { validate: false } : {};
          const role = isFailure(seen.call.outcome) ? 'refusal' : 'worded-refusal';
          writer.call({ tool: recipe.step.tool, input, bindings: seen.bindings }, role, { extra });
        }
      }),
    ];
  }

  /** A tool without a recipe is tested only if it stops to ask the user. */
  #waiting(): Scenario[] {
    const { tool } = this.subject;
    const seen = waitingCall(this.subject);
    if (!seen) return [];
    const extra: JsonObject = seen.call.status === 'timed_out' ? { timeout: WAITS_MS } : {};
    return [
      this.#scenario('waits for the user', seen.setup, (writer) => {
        writer.call({ tool, input: seen.probe.input, bindings: seen.bindings }, 'waits', { extra });
      }),
    ];
  }
}
