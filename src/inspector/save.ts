// Drafts a test or a routine from the selected rows, and writes the file.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { validateSuite } from '../api/suite-extensions.ts';
import { parseYamlDocument } from '../config/parse-yaml.ts';
import { literal } from '../draft/syntax.ts';
import { draftTest, type RecordedStep } from '../draft/test/draft.ts';
import { yamlFile } from '../features/init/index.ts';
import { type Advice, draftRoutine, routineText } from '../features/routine/index.ts';
import { originOf } from '../model/routes.ts';
import { storedUrl, withoutSecrets } from '../runtime/origins.ts';
import type { Settings } from '../runtime/settings.ts';
import { REDACTED, type Redactor } from '../semantics/redact.ts';
import { HistoryRedactor } from '../session/history-secrets.ts';
import { type Channel, type History, unpack } from '../session/protocol.ts';
import { usageError } from '../util/errors.ts';
import { displayPath, pathFrom } from '../util/files.ts';
import { commandLine, oneLine } from '../util/text.ts';
import type { Log } from './log.ts';
import type { Draft } from './messages.ts';
import { recordedStepsOf } from './recorded-steps.ts';
import type { SaveRequest } from './requests.ts';
import { savePathError, writeNew } from './save-path.ts';

const EXTENSIONS = {
  test: { pattern: /\.webmcp\.ya?ml$/, advice: 'Give a file name that ends in .webmcp.yaml, so that "test" finds it.' },
  routine: {
    pattern: /(?<!\.webmcp|\.config)\.(ya?ml|json)$/,
    advice: 'Give a file name that ends in .routine.yaml or .routine.json.',
  },
};

const ADVICE: Advice = {
  input: () => 'To enter it on each run, check it under "Ask for on each run".',
  key: () => 'If it is an idempotency key, name it under "keys" in the file.',
  pick: 'To pick by a field, add it under "where" in the file.',
  account: 'To tie it to one account, choose one under "Account".',
  unsubmittedForm: 'To keep it, submit the form in the live view. Its routine then runs with --headed.',
  statusWithoutKey: 'Choose no status tool, or call the write with a key such as requestId.',
};

interface Selection {
  history: History;
  steps: RecordedStep[];
  notes: string[];
  redactor: Redactor;
  /** The page's URL at the first step. */
  url: string;
}

type Generated = Pick<Draft, 'text' | 'notes'> & { args: string[] };

export interface SaverOptions {
  settings: Settings;
  session?: string;
  /** The flags that a later run needs too. */
  flags: string[];
}

export class Saver {
  readonly #channel: Channel;
  readonly #log: Log;
  readonly #options: SaverOptions;
  /** The tests that were saved here, each with the base URL to run it against. */
  readonly #tests = new Map<string, string | undefined>();

  constructor(channel: Channel, log: Log, options: SaverOptions) {
    this.#channel = channel;
    this.#log = log;
    this.#options = options;
  }

  async draft(request: SaveRequest): Promise<Draft> {
    const { dir, config } = this.#options.settings.project;
    // The history lacks the calls that the page made itself, and those from before the session's last `open`.
    const others = this.#log.entries.flatMap(({ row, call }) =>
      call && request.rows.includes(row.id) ? [call.value] : [],
    );
    const { data: unredacted } = unpack(await this.#channel.send({ op: 'history', hidden: true, others }));
    const redactor = new HistoryRedactor(unredacted, config.redact);
    // These are compared with the log's URLs, which are redacted.
    const calls = unredacted.calls.map((each) => ({ ...each, url: redactor.text(each.url) }));
    const history = { ...unredacted, startUrl: redactor.text(unredacted.startUrl), calls };
    const { steps, notes } = recordedStepsOf(this.#log.entries, request.rows, history);
    if (this.#options.session && !this.#options.settings.storageStates.length)
      notes.push("A run does not share the session's login. If it needs one, pass --storage-state.");
    if (steps.some(({ url }) => url.includes(REDACTED)))
      notes.push("A secret in the page's URL is left out. Add it by hand if the page needs it.");
    const selected = { history, steps, notes, redactor, url: steps[0]?.url ?? history.startUrl };
    const file = request.file.trim();
    const path = resolve(dir, file);
    const { args, ...generated } = await (request.as === 'test'
      ? this.#test(request, selected, path)
      : this.#routine(request, selected, path));
    return {
      ...generated,
      file,
      command: commandLine(['webmcp-proof', ...args, ...this.#options.flags]),
      pathError: savePathError(dir, file, EXTENSIONS[request.as]),
    };
  }

  async save(request: SaveRequest): Promise<Draft> {
    const draft = await this.draft(request);
    if (draft.pathError) throw usageError('cannot_write', draft.pathError);
    writeNew(resolve(this.#options.settings.project.dir, draft.file), draft.text);
    const { data: history } = await this.#channel.send({ op: 'history' });
    if (request.as === 'test') this.#tests.set(draft.file, history?.served ? undefined : history?.base);
    return draft;
  }

  /** The path and the base URL of a test that was saved here. No other file may be run. */
  savedTest(file: string): [path: string, base: string | undefined] {
    if (this.#tests.has(file)) return [resolve(this.#options.settings.project.dir, file), this.#tests.get(file)];
    throw usageError('usage', 'Only a test that this inspector has saved can be run from it.');
  }

  #hasBase(): boolean {
    const { baseUrl, servers } = this.#options.settings.project.config;
    return Boolean(baseUrl ?? servers?.length);
  }

  async #test(request: SaveRequest & { as: 'test' }, selected: Selection, path: string): Promise<Generated> {
    const { history, steps, redactor, url } = selected;
    const { served, startUrl } = history;
    const safeUrl = (each: string, base?: string): string => withoutSecrets(storedUrl(each, base), redactor);
    const isServed = served !== undefined && originOf(url) === history.base;
    const { search, hash } = new URL(safeUrl(startUrl), startUrl);
    const start = isServed
      ? pathFrom(dirname(path), served) + search + hash
      : safeUrl(url, this.#hasBase() && !served ? history.base : undefined);
    // A served path opens one page, so reaching another takes a goto step.
    const [first, ...rest] = steps as [RecordedStep, ...RecordedStep[]];
    const test = draftTest([{ ...first, needsGoto: isServed && url !== startUrl }, ...rest], {
      redactor,
      pins: request.values,
    });
    const notes = [...test.notes, ...selected.notes].map(oneLine);
    const content = {
      url: literal(start),
      tests: [{ name: request.name.trim() || 'recorded calls', steps: test.steps }],
    };
    const schema = resolve(this.#options.settings.project.dir, 'node_modules/webmcp-proof/dist/schemas/suite.json');
    const withSchema = yamlFile(pathFrom(dirname(path), schema), notes, content);
    const text = existsSync(schema) ? withSchema : withSchema.replace(/.*\n/, '');
    await validateSuite(parseYamlDocument(text, request.file));
    return { text, notes, args: ['test', displayPath(path)] };
  }

  async #routine(
    request: SaveRequest & { as: 'routine' },
    { history, steps, redactor, url, notes }: Selection,
    path: string,
  ): Promise<Generated> {
    const [tool, ...accountPath] = request.account?.split(':') ?? [];
    const selected = steps.filter((step) => 'call' in step);
    // The account's tool is no step, so it need not have been selected.
    const calls = [...selected, ...history.calls.filter(({ call }) => call.toolName === tool)];
    const atStart = url === history.startUrl;
    const base = history.base && originOf(url) === history.base ? history.base : undefined;
    const recording = {
      ...(atStart ? history : { startTools: selected.slice(0, 1).map((each) => each.tool) }),
      ...{ startUrl: url, base, calls },
    };
    const account = tool ? { tool, path: accountPath.join(':') } : undefined;
    const drafted = await draftRoutine(recording, {
      inputs: request.inputs,
      account,
      statusTool: request.statusTool || undefined,
      advice: ADVICE,
      redactor,
    });
    const routine = { ...(request.name.trim() && { description: request.name.trim() }), ...drafted };
    const site =
      base && (history.served ? pathFrom(process.cwd(), history.served) : this.#hasBase() ? undefined : base);
    const inputs = Object.keys(routine.inputs).flatMap((name) => [
      '--input',
      `${name}=${Object.hasOwn(request.inputs, name) ? request.inputs[name] : '…'}`,
    ]);
    const headed = selected.some(({ waited }) => waited) ? ['--headed'] : [];
    const clicks = steps.some((step) => 'action' in step && !('goto' in step.action))
      ? ['A routine repeats calls only, so clicks and keys are left out.']
      : [];
    return {
      text: await routineText(routine, request.file),
      notes: [...(routine.notes ?? []), ...clicks, ...notes],
      args: ['routine', 'run', displayPath(path), ...(site ? ['--url', site] : []), ...inputs, ...headed],
    };
  }
}
