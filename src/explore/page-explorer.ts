// Finds the tools of one page, those that appear after a call too, and has each one probed.
import type { Tool } from '../model/records.ts';
import { isRemote, originOf } from '../model/routes.ts';
import type { ProofError } from '../util/errors.ts';
import type { Coverage, Subject } from './audit.ts';
import { conclude, coverageText } from './coverage.ts';
import type { AuditOptions } from './options.ts';
import { isRecipeMaterial } from './probing/attempts.ts';
import type { Probing } from './probing/caller.ts';
import { GRADE, onlyReads } from './probing/grade.ts';
import type { Attempt } from './probing/interpret.ts';
import { isPageLost, ToolProbe } from './probing/probe-tool.ts';
import { isSameTool } from './probing/stage.ts';
import type { RecipeStep } from './recipe.ts';
import { allEnded, type Scheduler } from './scheduler.ts';
import { declarationOf } from './tool-registry.ts';
import { takesIdentifier } from './values/identifiers.ts';
import type { KnownValues, Producer } from './values/known.ts';

export interface PageContext {
  probing: Probing;
  options: AuditOptions;
  scheduler: Scheduler;
  known: KnownValues;
  /** What to do with a tool, given the other pages that have it. */
  claim(tool: Tool): 'probe' | 'read' | 'skip';
}

type Found = Pick<Subject, 'tool' | 'after' | 'beside'>;

/** How many calls in a row may be needed to make a tool appear, and how many such tools are called. */
const DEEPEST = 6;
const MOST_FOUND_LATER = 100;
/** How often the tools without a real answer are tried again with what the others have shown. */
const MOST_ROUNDS = 5;

/** The calls of an attempt, as setup for another tool. On a fresh page, a fresh value is as good as any. */
function producerOf(tool: Tool, { setup, probe, bindings, call, submitted, confirmed, catalog }: Attempt): Producer {
  const kept = bindings.filter(({ source }) => source.kind !== 'fresh');
  const step: RecipeStep = { tool, input: probe.input, bindings: kept, call, submitted, confirmed };
  return { steps: [...setup, step], catalog };
}

export class PageExplorer {
  readonly subjects: Subject[] = [];
  readonly #context: PageContext;
  readonly #probes = new Map<Subject, ToolProbe>();
  readonly #declared = new Set<string>();
  readonly #learned = new WeakSet<Attempt>();
  /** What the tools that change something in the browser can bring about. */
  readonly #states = new Map<Subject, Producer>();
  #waiting: Subject[] = [];

  constructor(context: PageContext) {
    this.#context = context;
  }

  get problem(): ProofError | undefined {
    return [...this.#probes.values()].find(({ error }) => error && isPageLost(error))?.error;
  }

  /** Whether values from other pages could still help. */
  get hasRefusingTools(): boolean {
    return this.#unsolved().some(([, probe]) => probe.grade < GRADE.empty);
  }

  /** Adds those tools of a catalog that are new. */
  offer(catalog: Tool[]): void {
    const known = [...this.subjects];
    for (const tool of catalog) {
      if (!known.some((subject) => isSameTool(subject.tool, tool))) this.#add({ tool, after: [], beside: catalog });
    }
  }

  /** `lateTools` gives the catalog of a page on which nothing was called. */
  async explore(lateTools: () => Tool[]): Promise<void> {
    const count = (): number => [...this.#probes.values()].reduce((sum, { grade }) => sum + grade + 1, 0);
    for (let round = 0, before = -1; round < MOST_ROUNDS; round++) {
      while (this.#waiting.length) {
        await this.#probeAll(this.#nextWave());
        this.offer(lateTools());
      }
      if (count() === before) break;
      before = count();
      await this.#probeAll(this.#unsolved().map(([subject]) => subject));
    }
    for (const subject of this.#waiting.splice(0))
      this.#leaveOut(subject, { reason: 'It appeared too late to be called.' });
    const origin = originOf(this.#context.probing.site.url);
    for (const [subject, probe] of this.#probes) conclude(subject, probe, origin);
  }

  release(): void {
    this.#probes.clear();
  }

  #isWanted({ tool }: Subject): boolean {
    return this.#context.options.tools?.includes(tool.name) ?? true;
  }

  /** With `--tool`, the other tools are needed only until the wanted ones have given real answers. */
  #needsOthers(): boolean {
    const isSolved = (name: string): boolean =>
      [...this.#probes].some(([{ tool }, probe]) => tool.name === name && probe.grade === GRADE.real);
    const takesIds = this.subjects.some((each) => this.#isWanted(each) && takesIdentifier(each.tool, each.beside));
    return takesIds || !this.#context.options.tools?.every(isSolved);
  }

  #unsolved(): [Subject, ToolProbe][] {
    return [...this.#probes].filter(
      ([subject, { grade, error, attempts }]) =>
        grade < GRADE.real && !error && !attempts.stopped && (this.#isWanted(subject) || this.#needsOthers()),
    );
  }

  /** Tools that take an id go after those that may give one. */
  #nextWave(): Subject[] {
    const wanted = this.#waiting.filter((subject) => this.#isWanted(subject));
    const takeNoId = (some: Subject[]): Subject[] => some.filter(({ tool, beside }) => !takesIdentifier(tool, beside));
    if (!this.#needsOthers()) this.#waiting = wanted;
    const wave = [takeNoId(wanted), takeNoId(this.#waiting), this.#waiting].find(({ length }) => length) ?? [];
    this.#waiting = this.#waiting.filter((subject) => !wave.includes(subject));
    return wave;
  }

  /** What a wave shows is learned only after it and in its order, so that no result depends on timing. */
  async #probeAll(wave: Subject[]): Promise<void> {
    const { scheduler } = this.#context;
    const states = [...this.#states.values()];
    const probeOf = (subject: Subject): ToolProbe => this.#probes.get(subject) ?? this.#newProbe(subject);
    await allEnded(wave.map(probeOf).map((probe) => scheduler.run(() => probe.run(states))));
    for (const subject of wave) {
      const { attempts, error } = probeOf(subject);
      const last = attempts.all.at(-1);
      const timedOut = last?.call.status === 'timed_out' && !attempts.interpret(last).inconclusive;
      if (timedOut || error) await scheduler.alone(() => this.#newProbe(subject).run(states));
    }
    for (const subject of wave) this.#learnFrom(subject, probeOf(subject));
  }

  #newProbe(subject: Subject): ToolProbe {
    const { probing, options, known } = this.#context;
    const { tool, beside, after } = subject;
    const given = probing.site.harness.settings.project.config.check?.tools?.[tool.name]?.inputs ?? [];
    const probe = new ToolProbe({ tool, beside, after, given, known, seed: options.seed }, probing);
    this.#probes.set(subject, probe);
    return probe;
  }

  #learnFrom(subject: Subject, { attempts }: ToolProbe): void {
    const { known } = this.#context;
    const { tool } = subject;
    const best = attempts.best();
    const unread = attempts.all.filter((attempt) => !this.#learned.has(attempt));
    const ordered = new Set([...unread.filter((each) => each === best), ...unread.filter(isRecipeMaterial), ...unread]);
    for (const attempt of ordered) {
      this.#learned.add(attempt);
      const producer = producerOf(tool, attempt);
      for (const each of attempt.appeared)
        this.#addAppeared({ tool: each, after: producer.steps, beside: attempt.catalog });
      const { writes, leaks } = attempts.interpret(attempt);
      if (!isRecipeMaterial(attempt) || writes.length || leaks.length || attempts.grade(attempt) < GRADE.empty)
        continue;
      // The variations of a tool that creates something only make more of the same.
      if (!onlyReads(tool) && attempt !== best) continue;
      known.learnCall(producer, !onlyReads(tool));
      if (attempt.pageValues) known.learnPage(attempt.pageValues, producer);
      if (!onlyReads(tool)) this.#states.set(subject, producer);
    }
  }

  #addAppeared(found: Found): void {
    if (this.#declared.has(declarationOf(found.tool))) return;
    const versions = this.subjects.filter(({ tool }) => isSameTool(tool, found.tool));
    const hasOwnSchema = versions.every(
      ({ tool }) =>
        Object.keys(tool.inputSchema.properties ?? {}).join() !==
        Object.keys(found.tool.inputSchema.properties ?? {}).join(),
    );
    if (hasOwnSchema && versions.length < 3) this.#add(found);
    // A tool that is declared anew after a call may say something else now; one such version is read.
    else if (versions.length === 1) this.#add(found, 'read');
  }

  #add(found: Found, action = this.#context.claim(found.tool)): void {
    if (action === 'skip') return;
    const subject: Subject = { ...found, coverage: { level: 'none' }, observations: [], gaps: [], durationMs: 0 };
    const obstacle = this.#whyNotCall(subject);
    this.subjects.push(subject);
    this.#declared.add(declarationOf(subject.tool));
    if (action === 'read') return;
    if (obstacle) this.#leaveOut(subject, obstacle);
    else this.#waiting.push(subject);
  }

  #leaveOut(subject: Subject, why: Omit<Coverage, 'level'>): void {
    subject.coverage = { level: 'none', ...why };
    subject.gaps = [coverageText(subject.coverage)];
  }

  #whyNotCall({ tool, after }: Subject): Omit<Coverage, 'level'> | undefined {
    const { options, probing } = this.#context;
    const { harness, url } = probing.site;
    if (options.calls === false)
      return { reason: 'Not called: only declarations were checked.', fix: 'Leave out --no-calls.' };
    if (harness.settings.project.config.check?.tools?.[tool.name]?.skip) {
      return { reason: 'Not called: the config skips it.', fix: `Remove check.tools.${tool.name}.skip.` };
    }
    if ([url, tool.origin].some(isRemote) && !tool.annotations.readOnly && !options.allTools) {
      const reason = 'Not called: on a host other than loopback, only tools with readOnlyHint are.';
      return { reason, fix: 'Pass --all-tools to call it with writes blocked.' };
    }
    const fix = 'Add a state in which it is offered under "states" in the config.';
    if (after.length > DEEPEST)
      return { reason: `Not called: it takes more than ${DEEPEST} calls to make it appear.`, fix };
    const foundLater = this.subjects.filter((subject) => subject.after.length).length;
    if (!after.length || foundLater < MOST_FOUND_LATER) return undefined;
    return { reason: `Not called: ${MOST_FOUND_LATER} other tools appeared after calls before it.`, fix };
  }
}
