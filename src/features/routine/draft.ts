// Drafts a routine from recorded calls. It needs no browser and writes no file.

import { randomBytes } from 'node:crypto';
import { Binder } from '../../draft/binder.ts';
import { fieldOf, partsOf, takeName, textOf } from '../../draft/values.ts';
import { formatPath, type Path, parsePath, valueAt } from '../../model/path.ts';
import type { Tool } from '../../model/records.ts';
import { originOf } from '../../model/routes.ts';
import { storedUrl, withoutSecrets } from '../../runtime/origins.ts';
import { toolContract } from '../../schema/contract.ts';
import { parametersOf } from '../../schema/flatten.ts';
import { isIdempotencyKey } from '../../semantics/idempotency-keys.ts';
import { Redactor } from '../../semantics/redact.ts';
import { usageError } from '../../util/errors.ts';
import { isObject, type Json, sameJson } from '../../util/json.ts';
import { didYouMean } from '../../util/suggest.ts';
import { termsOf } from '../../util/words.ts';
import { accountIn } from './account.ts';
import { fingerprintOf } from './crypto.ts';
import { type Advice, FLAG_ADVICE } from './draft/advice.ts';
import { draftShow, draftStatus, mayWriteUnseen, notesOnWrites, type ToolPath } from './draft/checkpoints.ts';
import { Inputs } from './draft/inputs.ts';
import {
  incidentalIn,
  type KeptCall,
  keptCalls,
  type RecordedCall,
  type Recording,
  sentBy,
} from './draft/recording.ts';
import { RoutineSyntax } from './draft/syntax.ts';
import { type CallStep, isCheckpoint, nameOf, RESERVED_NAMES, type Routine, type RoutineTool } from './format.ts';
import { asReads, type Known, shapesOf } from './shapes.ts';

export type { Advice, Recording, ToolPath };

export interface DraftOptions {
  /** The recorded values that become inputs, by their new name. */
  inputs?: Record<string, string>;
  /** The tool that tells who is signed in, which the recording must have called. */
  account?: ToolPath;
  /** The arguments that are idempotency keys. Those with a usual name are found without this. */
  keys?: ToolPath[];
  statusTool?: string;
  /** The only facts to show before a write. */
  show?: ToolPath[];
  redactor?: Redactor;
  advice?: Advice;
}

const invalid = (message: string): Error => usageError('usage', message);
const namesOf = (tools: Tool[]): string[] => tools.map(({ name }) => name);

const ID_WORD = /^(id|uuid|slug|sku|code|handle|key|ref|reference)$/;

function requireCalled(calls: RecordedCall[], tool: string, flag: string): RecordedCall {
  const found = calls.findLast(({ call }) => call.toolName === tool && call.status === 'completed');
  if (found) return found;
  const hint = didYouMean(tool, namesOf(calls.map((each) => each.tool)));
  throw invalid(`${flag} names ${tool}, but no recorded call of it has completed.${hint}`);
}

/** A read-only tool's plain POST is trusted to be a read. Anything else that it sends is a write. */
const onlyReads = ({ tool, writes }: Pick<KeptCall, 'tool' | 'writes'>): boolean =>
  tool.annotations.readOnly === true && !tool.annotations.consequential && writes.every(({ certain }) => !certain);

function learn(known: Known, value: Json, into: 'ids' | 'data'): void {
  for (const { path, value: part } of partsOf(value)) {
    if (typeof part === 'string' && (into === 'data' || ID_WORD.test(termsOf(fieldOf(path)).at(-1) ?? '')))
      known[into].add(part);
  }
}

/** One entry for each version of each tool. `uses` without a step are the account's and the status tool's. */
function draftTools(uses: { tool: Tool; step?: string }[], { startTools, base }: Recording): RoutineTool[] {
  return [...new Set(namesOf(uses.map(({ tool }) => tool)))].flatMap((name) => {
    const own = uses.filter(({ tool }) => tool.name === name);
    const first = startTools.find((tool) => tool.name === name && tool.origin === own[0]?.tool.origin);
    const all = [...own.map(({ tool }) => tool), ...(first ? [first] : [])].map((tool) => toolContract(tool, base));
    const versions = all.filter((version, at) => all.findIndex((other) => sameJson(other, version)) === at);
    return versions.map((version, at) => {
      const steps = own.flatMap(({ step }, use) => (step && sameJson(all[use], version) ? [step] : []));
      return {
        ...version,
        ...(first && sameJson(all.at(-1), version) ? { atStart: true } : {}),
        ...(at ? { steps } : {}),
      };
    });
  });
}

function readAccount(calls: RecordedCall[], { tool, path }: ToolPath): RecordedCall & { id: Json } {
  const recorded = requireCalled(calls, tool, '--account');
  const id = accountIn(recorded.call.value, path);
  if (id === undefined) {
    const fields = isObject(recorded.call.value) ? ` It has: ${Object.keys(recorded.call.value).join(', ')}.` : '';
    throw invalid(
      `The answer of ${tool} names no account at "${path}".${fields} Check --account, and that you are signed in.`,
    );
  }
  const writes = sentBy(recorded.call.effects);
  if (Object.keys(recorded.call.input).length || (writes.length && !onlyReads({ ...recorded, writes }))) {
    throw invalid(`${tool} takes input or writes, so it cannot tell the account. Name another with --account.`);
  }
  return { ...recorded, id };
}

export async function draftRoutine(recording: Recording, options: DraftOptions = {}): Promise<Routine> {
  const { inputs = {}, keys = [], show = [], statusTool, redactor = new Redactor(), advice = FLAG_ADVICE } = options;
  const { startUrl, startTools, calls, base } = recording;
  const origin = originOf(startUrl);
  const notes: string[] = [];
  for (const { tool } of keys) requireCalled(calls, tool, '--key');
  for (const { tool, path } of show) {
    if (valueAt(requireCalled(calls, tool, '--show').call.value, parsePath(path)) !== undefined) continue;
    throw invalid(`The answer of ${tool} has no ${path}. Check --show.`);
  }
  const status =
    statusTool && [...calls.map(({ tool }) => tool), ...startTools].find(({ name }) => name === statusTool);
  if (statusTool && !status) {
    const hint = didYouMean(statusTool, namesOf(startTools)) || ' Call it once in the session.';
    throw invalid(`--status-tool names ${statusTool}, which the start page does not offer.${hint}`);
  }
  const account = options.account && { ...options.account, found: readAccount(calls, options.account) };

  const keyPaths = (name: string): Path[] =>
    keys.filter(({ tool }) => tool === name).map(({ path }) => parsePath(path));
  const isStep = ({ call }: RecordedCall): boolean => call.toolName !== account?.tool && call.toolName !== statusTool;
  const kept = keptCalls(calls.filter(isStep), keyPaths, notes, advice);
  const empty = 'No call has completed, so there is nothing to save. Call some tools first.';
  if (!kept.length) throw usageError('nothing_to_run', [empty, ...notes].join('\n'));

  const given = new Inputs(inputs, kept);
  const names = new Set([...RESERVED_NAMES, '__proto__']);
  const draft = { steps: [] as Routine['steps'], notes, advice, inputs: given, results: {}, names };
  const id = account && textOf(account.found.id);
  const accountPath = formatPath(['account', ...parsePath(account?.path ?? '')]);
  const syntax = new RoutineSyntax(draft, id === undefined ? undefined : { id, reference: `\${${accountPath}}` });
  const binder = new Binder(syntax, redactor, notes, draft.results);
  const known: Known = { ids: new Set([...given.values(), ...(id ? [id] : [])]), data: new Set(given.values()) };
  const link = (url: string, under?: string): string =>
    binder.url(withoutSecrets(storedUrl(redactor.text(url), under), redactor));
  const url = link(startUrl, base);
  if (account) binder.addResult('account', account.found.call.value);
  const onLoad = asReads(shapesOf(sentBy(recording.startEffects), origin, {}, known));

  const uses: { tool: Tool; step?: string }[] = [];
  for (const each of kept) {
    const { call, tool, writes } = each;
    if (each.needsGoto) draft.steps.push({ goto: link(each.url, origin) });
    const name = takeName(tool.name, draft.names);
    const declared = parametersOf(tool.inputSchema);
    // A key that the page made for itself is lost with the page, and the status tool needs it.
    const implied =
      status && writes.length ? declared.filter((key) => isIdempotencyKey(key) && !(key in call.input)) : [];
    const own = keyPaths(tool.name).length ? keyPaths(tool.name) : implied.slice(0, 1).map((key) => [key]);
    const input = binder.input(tool, call.input, own);
    learn(known, call.input, 'data');
    learn(known, call.value, 'ids');
    const shapes = shapesOf(writes, origin, call.input, known);
    const step: CallStep = {
      call: tool.name,
      ...(Object.keys(input).length ? { input } : {}),
      ...(name === nameOf({ call: tool.name }) ? {} : { as: name }),
      ...(!shapes.length ? {} : onlyReads(each) ? { reads: asReads(shapes) } : { writes: shapes }),
      ...(!shapes.length && mayWriteUnseen(each) ? { confirm: true as const } : {}),
    };
    draft.steps.push(step);
    uses.push({ tool, step: name });
    learn(known, call.value, 'data');
    binder.addResult(name, call.value);
  }
  given.requireAllUsed();

  const helpers = [account?.found.tool, status].flatMap((tool) => (tool ? [{ tool }] : []));
  const readsOf = (name: string): Pick<CallStep, 'reads'> => {
    const found = calls.findLast(({ tool }) => tool.name === name);
    const writes = sentBy(found?.call.effects);
    return found && writes.length && onlyReads({ ...found, writes })
      ? { reads: shapesOf(writes, origin, found.call.input, known) }
      : {};
  };
  const effects = [...(recording.startEffects ?? []), ...calls.flatMap(({ call }) => call.effects)];
  const incidental = asReads(shapesOf(incidentalIn(effects, origin), origin, {}, known));
  const salt = randomBytes(12).toString('base64url');
  const routine: Routine = {
    notes,
    url,
    inputs: given.types,
    keys: syntax.keys,
    account: account && {
      tool: account.tool,
      path: account.path,
      salt,
      fingerprint: await fingerprintOf(account.found.id, salt),
      ...readsOf(account.tool),
    },
    ...(onLoad.length ? { onLoad } : {}),
    ...(incidental.length ? { incidental } : {}),
    steps: draft.steps,
    tools: draftTools([...helpers, ...uses], recording),
  };

  const checkpoints = routine.steps.filter((step) => isCheckpoint(routine, step));
  for (const step of checkpoints) {
    const facts = draftShow(routine, routine.steps.indexOf(step), show);
    step.confirm = facts.length ? { show: facts } : true;
    if (!facts.length)
      notes.push(`No read comes before ${nameOf(step)}, so only its input is shown, and no price or terms.`);
    const query = status && draftStatus(step, status);
    if (!query) continue;
    step.status = { ...query, ...readsOf(query.call) };
    const [field = ''] = Object.keys(query.input);
    if (!isIdempotencyKey(field))
      notes.push(`${query.call} gets the key as ${field}. Check that it looks up a write by it.`);
  }
  if (status && !checkpoints.some((step) => step.status)) {
    throw invalid(`No write has an idempotency key to ask ${status.name} about. ${advice.statusWithoutKey}`);
  }
  notes.push(...notesOnWrites(routine));
  for (const { tool } of kept.filter(({ tool }) => tool.kind === 'form' && !tool.annotations.autosubmit)) {
    notes.push(`${tool.name} waits for a person, so run the routine with --headed and submit its form in the window.`);
  }
  if (checkpoints.length && !account) notes.push(`The routine writes for whoever is signed in. ${advice.account}`);
  if (id && id.length > 3 && JSON.stringify(routine.tools).includes(id)) {
    notes.push("A tool's own description or schema holds the account's id, so the file does too.");
  }
  return { ...routine, notes: [...new Set(notes)] };
}
