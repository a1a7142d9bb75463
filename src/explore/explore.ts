// Finds a page's tools, those that appear after a call too, and has each one probed.

import type { CallRecord, Tool } from '../model/records.ts';
import { isLoopback } from '../model/routes.ts';
import type { Harness } from '../runtime/harness.ts';
import { ignore, inParallel } from '../util/async.ts';
import type { ProofError } from '../util/errors.ts';
import { stableJson } from '../util/json.ts';
import type { Audit, Observation, Subject } from './audit.ts';
import { KnownValues, takesIdentifier } from './inputs/known.ts';
import { ProbeMaker } from './inputs/probes.ts';
import { verifiedDiagnostics } from './legacy-api.ts';
import { Background } from './probing/background.ts';
import { Caller, type Probing } from './probing/caller.ts';
import { gapsIn } from './probing/gaps.ts';
import { interpret } from './probing/interpret.ts';
import { accepted, ToolProbe } from './probing/probe-tool.ts';
import { Secrets } from './probing/secrets.ts';
import { isSameTool, type Site, Stage } from './probing/stage.ts';
import { describeWrite } from './probing/writes.ts';
import type { RecipeStep } from './recipe.ts';
import type { Lab, MappedPage, SiteMap } from './site-map.ts';

export interface AuditOptions {
  seed: number;
  /** Only these tools matter. Others are called only to find them, or input for them. */
  tools?: string[];
  /** False reads the declarations alone. */
  calls?: boolean;
  /** Off loopback, also call tools that are not read-only. */
  allTools?: boolean;
  allowLoadWrites?: boolean;
  waitMs?: number;
  workers?: number;
}

export const CHECK_DEFAULTS = { timeoutMs: 10_000, workers: 10, maxOutputChars: 100_000 } as const;
/** How many calls in a row may be needed to make a tool appear, and how many such tools are called. */
const DEEPEST = 4;
const MOST_FOUND_LATER = 100;

const declarations = new WeakMap<Tool, string>();

function declarationOf(tool: Tool): string {
  const { name, origin, description, inputSchema, annotations } = tool;
  const declaration = declarations.get(tool) ?? stableJson([name, origin, description, inputSchema, annotations]);
  declarations.set(tool, declaration);
  return declaration;
}

class Explorer {
  readonly subjects: Subject[] = [];
  readonly #options: AuditOptions;
  readonly #control: Stage;
  readonly #probing: Probing;
  readonly #known = new KnownValues();
  readonly #probes = new Map<Subject, ToolProbe>();
  /** What each subject's calls brought up, kept apart so that the order does not depend on timing. */
  readonly #sightings = new Map<Subject, Map<string, Pick<Subject, 'tool' | 'after' | 'beside'>>>();
  readonly #steps = new Map<Subject['after'][number], RecipeStep>();
  readonly #declared = new Set<string>();
  #waiting: Subject[] = [];

  constructor(site: Site, control: Stage, options: AuditOptions) {
    this.#options = options;
    this.#control = control;
    this.#probing = {
      site,
      background: new Background(control),
      timeoutMs: site.harness.settings.timeoutMs ?? CHECK_DEFAULTS.timeoutMs,
      sawCatalog: (subject, call, tools) => this.#sawCatalog(subject, call, tools),
    };
  }

  async explore(): Promise<void> {
    const { page } = this.#control;
    const { waitMs, workers = CHECK_DEFAULTS.workers } = this.#options;

    const catalog = await page.listTools({ waitMs });
    for (const tool of catalog) this.#add({ tool, after: [], beside: catalog });
    const isNew = (tool: Tool): boolean => !this.subjects.some((subject) => isSameTool(subject.tool, tool));

    while (this.#waiting.length) {
      const wave = this.#nextWave();
      await inParallel(wave, workers, (subject) => this.#probe(subject), this.#probing.site.harness.signal);

      const now = page.tools();
      for (const tool of now.filter(isNew)) this.#add({ tool, after: [], beside: now });
      for (const subject of wave) this.#learnFrom(subject, isNew);
    }

    const origin = new URL(page.url()).origin;
    for (const [subject, probe] of this.#probes) {
      subject.observations = probe.observations().map((seen) => ({ ...seen, accepted: accepted(seen) }));
      subject.gaps.push(...gapsIn(subject.observations, origin));
      const best = subject.observations.find((seen) => seen.accepted && seen.probe.validity !== 'invalid');
      subject.coverage = best ? { level: 'exercised' } : { level: 'partial', reason: subject.gaps[0] };
      if (!best) continue;
      const step = { tool: subject.tool, input: best.probe.input, bindings: [], call: best.call };
      subject.recipe = { setup: subject.after.flatMap((each) => this.#steps.get(each) ?? []), step };
    }
  }

  get problem(): ProofError | undefined {
    return [...this.#probes.values()].find(({ problem }) => problem)?.problem;
  }

  lab(): Lab {
    const { site, background } = this.#probing;
    const withCaller = async <T>(subject: Subject, use: (caller: Caller) => Promise<T>): Promise<T> => {
      const caller = new Caller(subject, this.#probing);
      return use(caller).finally(() => caller.leave());
    };
    return {
      async withPage(use, beforeLoad) {
        const { page } = await Stage.open(site, beforeLoad);
        return use(page).finally(() => page.close());
      },
      withTool: (subject, use) =>
        withCaller(subject, async (caller) => {
          const { stage, tool } = await caller.ready();
          const usual = subject.recipe?.step.input ?? subject.observations[0]?.probe.input ?? {};
          const call = async (input = usual): Promise<Observation> =>
            interpret(
              await caller.attempt({ kind: 'given', input, validity: 'valid', errors: [] }),
              background,
              site.secrets,
            );
          return use({ page: stage.page, tool, input: usual, call });
        }),
      repeat: (subject, { probe }) => withCaller(subject, async (caller) => (await caller.attempt(probe)).call),
    };
  }

  /** Tools that take an id go after those that may give one. */
  #nextWave(): Subject[] {
    const { tools: wanted } = this.#options;
    const isWanted = ({ tool }: Subject): boolean => !wanted || wanted.includes(tool.name);
    const allFound = (wanted ?? []).every((name) => this.subjects.some(({ tool }) => tool.name === name));
    const needsIds = this.#waiting.some((subject) => isWanted(subject) && takesIdentifier(subject.tool));
    const useful = this.#waiting.filter(
      (subject) => isWanted(subject) || !allFound || (needsIds && !takesIdentifier(subject.tool)),
    );
    const first = useful.filter(({ tool }) => !takesIdentifier(tool));
    const wave = first.length ? first : useful;
    this.#waiting = useful.filter((subject) => !wave.includes(subject));
    return wave;
  }

  #add(found: Pick<Subject, 'tool' | 'after' | 'beside'>, { call = true } = {}): void {
    const subject: Subject = { ...found, coverage: { level: 'none' }, observations: [], gaps: [], durationMs: 0 };
    const refusal = call && this.#whyNotCall(subject);
    this.subjects.push(subject);
    this.#declared.add(declarationOf(subject.tool));
    if (refusal) subject.gaps.push(refusal);
    else if (call) this.#waiting.push(subject);
  }

  #whyNotCall({ tool, after }: Subject): string | undefined {
    const { harness, url } = this.#probing.site;
    if (this.#options.calls === false) return 'Not called, since only declarations were asked for.';
    if (harness.settings.project.config.check?.tools?.[tool.name]?.skip)
      return 'Not called, since the config skips it.';
    const local = [url, tool.origin].every((place) => !/^https?:/.test(place) || isLoopback(place));
    if (!local && !tool.annotations.readOnly && !this.#options.allTools) {
      return 'Not called: off loopback, only tools with readOnlyHint are. --all-tools calls it, with writes held back.';
    }
    const foundLater = this.subjects.filter((subject) => subject.after.length).length;
    if (after.length > DEEPEST) return `Not called, since it takes more than ${DEEPEST} calls to make it appear.`;
    return after.length && foundLater >= MOST_FOUND_LATER
      ? `Not called, since ${MOST_FOUND_LATER} tools appeared before it.`
      : undefined;
  }

  async #probe(subject: Subject): Promise<void> {
    const { name, inputSchema } = subject.tool;
    const newMaker = (): ProbeMaker =>
      new ProbeMaker(inputSchema, {
        seed: `${this.#options.seed}:${name}`,
        today: new Date(),
        known: (parameter) => this.#known.for(name, parameter),
      });
    const probe = new ToolProbe(subject, this.#probing);
    this.#probes.set(subject, probe);
    await probe.run(newMaker, this.#probing.site.harness.settings.project.config.check?.tools?.[name]?.inputs ?? []);
  }

  #sawCatalog(subject: Subject, call: CallRecord, beside: Tool[]): void {
    const sightings = this.#sightings.get(subject) ?? new Map();
    this.#sightings.set(subject, sightings);
    const step = { tool: subject.tool, input: call.input, bindings: [], call };
    this.#steps.set(step, step);
    const after = [...subject.after, step];
    for (const tool of beside) {
      const declaration = declarationOf(tool);
      if (!this.#declared.has(declaration) && !sightings.has(declaration))
        sightings.set(declaration, { tool, after, beside });
    }
  }

  #learnFrom(subject: Subject, isNew: (tool: Tool) => boolean): void {
    for (const seen of this.#probes.get(subject)?.observations() ?? []) {
      const ordinary = !seen.probe.change && !seen.writes.length && !seen.leaks.length;
      if (ordinary && accepted(seen)) this.#known.learn(subject.tool.name, seen.call.value);
    }
    for (const [declaration, found] of this.#sightings.get(subject) ?? []) {
      const versions = this.subjects.filter(({ tool }) => isSameTool(tool, found.tool));
      if (isNew(found.tool)) this.#add(found);
      // A tool that is declared anew after a call may say something else now; one such version is read.
      else if (versions.length === 1 && !this.#declared.has(declaration)) this.#add(found, { call: false });
    }
    this.#sightings.delete(subject);
  }
}

/** Makes a call of the audit again, alone on a fresh page. */
export type Repeat = (subject: Subject, seen: Observation) => Promise<CallRecord>;

/** Sees all that can be seen of one page's tools without letting a write out, and hands it to `use`. */
export async function auditPage<T>(
  harness: Harness,
  url: string,
  options: AuditOptions,
  use: (audit: Audit, repeat: Repeat, lab: Lab) => T | Promise<T>,
): Promise<T> {
  const { redactor, project } = harness.settings;
  const { allowLoadWrites, waitMs } = options;
  const site: Site = { harness, url, secrets: new Secrets(redactor), allowLoadWrites, waitMs };
  const control = await Stage.open(site);
  try {
    const explorer = new Explorer(site, control, options);
    await explorer.explore();
    const held = new Background(control).neededAtLoad();
    const audit = {
      subjects: explorer.subjects,
      problem: explorer.problem,
      diagnostics: await verifiedDiagnostics(
        site,
        control.page,
        explorer.subjects.map(({ tool }) => tool),
      ),
      handicap: held && describeWrite(held, { origin: new URL(url).origin }),
      maxOutputChars: project.config.check?.maxOutputChars ?? CHECK_DEFAULTS.maxOutputChars,
    };
    const lab = explorer.lab();
    return await use(audit, lab.repeat, lab);
  } finally {
    await control.page.close().catch(ignore);
  }
}

export interface ExploreOptions extends AuditOptions {
  /** Follows links to the site's other pages. */
  crawl?: boolean;
  maxPages?: number;
  /** Called for each page once its tools are probed. */
  onPage?(page: MappedPage): void | Promise<void>;
}

/** Maps a site from the pages that the user named, without letting a write out. */
export async function exploreSite(harness: Harness, names: string[], options: ExploreOptions): Promise<SiteMap> {
  const pages: MappedPage[] = [];
  for (const name of names) {
    const [url, startedAt] = [await harness.resolveUrl(name), performance.now()];
    const page = await auditPage(harness, url, options, (audit, _, lab): MappedPage => {
      const catalog = audit.subjects[0]?.beside ?? [];
      return { ...audit, name, url, catalog, lab, durationMs: Math.round(performance.now() - startedAt) };
    });
    pages.push(page);
    await options.onPage?.(page);
  }
  return { pages, skipped: [] };
}
