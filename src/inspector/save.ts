// Hands picked rows to the drafters of tests and routines, and writes what they make.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { validateSuite } from '../api/suite-extensions.ts';
import { parseYamlDocument } from '../config/parse-yaml.ts';
import { literal } from '../draft/pattern.ts';
import { draftTest, type RecordedStep } from '../draft/test/draft.ts';
import { yamlFile } from '../features/init/index.ts';
import { draftRoutine, routineText } from '../features/routine/index.ts';
import { originOf } from '../model/routes.ts';
import { storedUrl, withoutSecrets } from '../runtime/origins.ts';
import type { Settings } from '../runtime/settings.ts';
import { REDACTED, type Redactor } from '../semantics/redact.ts';
import { HistoryRedactor } from '../session/hidden.ts';
import { type History, type Line, unpack } from '../session/protocol.ts';
import { usageError } from '../util/errors.ts';
import { displayPath, pathFrom } from '../util/files.ts';
import { commandLine, oneLine } from '../util/text.ts';
import type { Log } from './log.ts';
import type { Draft } from './messages.ts';
import { momentsOf } from './moments.ts';
import type { Wish } from './orders.ts';
import { obstacleTo, writeNew } from './place.ts';

const ENDINGS = {
  test: { pattern: /\.webmcp\.ya?ml$/, advice: 'Give a file name that ends in .webmcp.yaml, so that "test" finds it.' },
  routine: {
    pattern: /(?<!\.webmcp|\.config)\.(ya?ml|json)$/,
    advice: 'Give a file name that ends in .routine.yaml or .routine.json.',
  },
};

interface Picked {
  history: History;
  moments: RecordedStep[];
  notes: string[];
  redactor: Redactor;
  /** Where the first of them began. */
  url: string;
}

type Made = Pick<Draft, 'text' | 'notes'> & { words: string[] };

export class Saver {
  readonly #line: Line;
  readonly #log: Log;
  readonly #settings: Settings;
  readonly #flags: string[];
  readonly #inSession: boolean;
  /** The tests that were saved here, each with the origin that its relative URL stands under now. */
  readonly #tests = new Map<string, string | undefined>();

  constructor(
    line: Line,
    log: Log,
    { settings, flags, session }: { settings: Settings; flags: string[]; session?: string },
  ) {
    this.#line = line;
    this.#log = log;
    this.#settings = settings;
    this.#flags = flags;
    this.#inSession = session !== undefined;
  }

  async draft(wish: Wish): Promise<Draft> {
    const { dir, config } = this.#settings.project;
    // The history lacks the calls that the page made itself, and those from before the session's last `open`.
    const others = this.#log.entries.flatMap(({ row, call }) =>
      call && wish.rows.includes(row.id) ? [call.value] : [],
    );
    const { data: whole } = unpack(await this.#line.ask({ op: 'history', hidden: true, others }));
    const redactor = new HistoryRedactor(whole, config.redact);
    // The log's URLs have lost their secrets, and these are compared with them.
    const calls = whole.calls.map((each) => ({ ...each, url: redactor.text(each.url) }));
    const history = { ...whole, startUrl: redactor.text(whole.startUrl), calls };
    const { moments, notes } = momentsOf(this.#log.entries, wish.rows, history);
    if (this.#inSession && !this.#settings.storageStates.length)
      notes.push("A run does not share the session's log-in. If it needs one, give it with --storage-state.");
    if (moments.some(({ url }) => url.includes(REDACTED)))
      notes.push("A secret in the page's address is left out. Add it by hand if the page needs it.");
    const picked = { history, moments, notes, redactor, url: moments[0]?.url ?? history.startUrl };
    const file = wish.file.trim();
    const path = resolve(dir, file);
    const { words, ...made } = await (wish.as === 'test'
      ? this.#test(wish, picked, path)
      : this.#routine(wish, picked, path));
    return {
      ...made,
      file,
      command: commandLine(['webmcp-proof', ...words, ...this.#flags]),
      obstacle: obstacleTo(dir, file, ENDINGS[wish.as]),
    };
  }

  async save(wish: Wish): Promise<Draft> {
    const draft = await this.draft(wish);
    if (draft.obstacle) throw usageError('cannot_write', draft.obstacle);
    writeNew(resolve(this.#settings.project.dir, draft.file), draft.text);
    const { data: history } = await this.#line.ask({ op: 'history' });
    if (wish.as === 'test') this.#tests.set(draft.file, history?.served ? undefined : history?.base);
    return draft;
  }

  /** The path and the base URL of a test that was saved here. No other file may be run. */
  savedTest(file: string): [path: string, base: string | undefined] {
    if (this.#tests.has(file)) return [resolve(this.#settings.project.dir, file), this.#tests.get(file)];
    throw usageError('usage', 'Only a test that this inspector has saved can be run from it.');
  }

  #hasBase(): boolean {
    const { baseUrl, servers } = this.#settings.project.config;
    return Boolean(baseUrl ?? servers?.length);
  }

  async #test(wish: Wish & { as: 'test' }, picked: Picked, path: string): Promise<Made> {
    const { history, moments, redactor, url } = picked;
    const { served, startUrl } = history;
    const place = (each: string, base?: string): string => withoutSecrets(storedUrl(each, base), redactor);
    const isServed = served !== undefined && originOf(url) === history.base;
    const { search, hash } = new URL(place(startUrl), startUrl);
    const start = isServed
      ? pathFrom(dirname(path), served) + search + hash
      : place(url, this.#hasBase() && !served ? history.base : undefined);
    // A path names one page, so the way to another is a step.
    const [first, ...rest] = moments as [RecordedStep, ...RecordedStep[]];
    const test = draftTest([{ ...first, needsGoto: isServed && url !== startUrl }, ...rest], {
      redactor,
      pins: wish.values,
    });
    const notes = [...test.notes, ...picked.notes].map(oneLine);
    const content = { url: literal(start), tests: [{ name: wish.name.trim() || 'recorded calls', steps: test.steps }] };
    const schema = resolve(this.#settings.project.dir, 'node_modules/webmcp-proof/dist/schemas/suite.json');
    const withSchema = yamlFile(pathFrom(dirname(path), schema), notes, content);
    const text = existsSync(schema) ? withSchema : withSchema.replace(/.*\n/, '');
    await validateSuite(parseYamlDocument(text, wish.file));
    return { text, notes, words: ['test', displayPath(path)] };
  }

  async #routine(
    wish: Wish & { as: 'routine' },
    { history, moments, redactor, url, notes }: Picked,
    path: string,
  ): Promise<Made> {
    const [tool, ...accountPath] = wish.account?.split(':') ?? [];
    const picked = moments.filter((moment) => 'call' in moment);
    // The account's tool is no step, so it need not have been picked.
    const calls = [...picked, ...history.calls.filter(({ call }) => call.toolName === tool)];
    const atStart = url === history.startUrl;
    const base = history.base && originOf(url) === history.base ? history.base : undefined;
    const recording = {
      ...(atStart ? history : { startTools: picked.slice(0, 1).map((each) => each.tool) }),
      ...{ startUrl: url, base, calls },
    };
    const account = tool ? { tool, path: accountPath.join(':') } : undefined;
    const drafted = await draftRoutine(recording, {
      inputs: wish.inputs,
      account,
      statusTool: wish.statusTool || undefined,
      redactor,
    });
    const routine = { ...(wish.name.trim() && { description: wish.name.trim() }), ...drafted };
    const site =
      base && (history.served ? pathFrom(process.cwd(), history.served) : this.#hasBase() ? undefined : base);
    const inputs = Object.keys(routine.inputs).flatMap((name) => [
      '--input',
      `${name}=${Object.hasOwn(wish.inputs, name) ? wish.inputs[name] : '…'}`,
    ]);
    const clicks = moments.some((moment) => 'deed' in moment && !('goto' in moment.deed))
      ? ['A routine repeats calls only, so clicks and keys are left out.']
      : [];
    return {
      text: await routineText(routine, wish.file),
      notes: [...(routine.notes ?? []), ...clicks, ...notes],
      words: ['routine', 'run', displayPath(path), ...(site ? ['--url', site] : []), ...inputs],
    };
  }
}
