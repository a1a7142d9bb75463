// A drill's settings, as a suite's `drill:`, a settings file and the command line hold them.
import { z } from 'zod';
import { flag, jsonObject, milliseconds, oneOrMany, pattern, route, text } from '../../config/fields.ts';
import type { StepList } from '../../config/steps.ts';
import { type Path, parsePath } from '../../model/path.ts';
import { steps } from '../../runtime/steps/kinds.ts';
import { messageOf } from '../../util/errors.ts';
import { sameJson } from '../../util/json.ts';
import type { SourceLocation } from '../../util/source.ts';

export const drillFields = {
  tool: text.describe('The tool that writes'),
  params: jsonObject.describe('Its input. ${key} becomes a fresh key per scenario'),
  button: text.describe('A selector to press: instead of a tool, or to submit the form that the tool fills'),
  countUrl: text.describe('Answers with the number or the list of what the server holds'),
  countTool: text.describe('A tool that asks the server for that number or list'),
  countParams: jsonObject.describe('The input of countTool'),
  countPath: text.describe('Where the number or the list is in that answer'),
  identity: text.describe('The output field that identifies the record; without a tool, the selector that shows it'),
  outcome: text.describe('Without a tool: the selector of what the page tells the person'),
  changed: jsonObject.describe('Merged over params, for changed-input'),
  otherAccount: text.describe("Another account's storage state, for other-account"),
  refuseOtherAccount: flag.describe('The other account must be refused outright'),
  statusTool: text.describe('A tool that tells how a request ended'),
  statusParams: jsonObject.describe('Its input; by default the key, in its one parameter'),
  unknown: oneOrMany(pattern).describe('Answers that say "I do not know"'),
  failed: oneOrMany(pattern).describe('Answers that say "it failed"'),
  write: route.describe('The request to break, where the drill picks the wrong one'),
  settle: milliseconds.describe('How long queued commits get before each count'),
  copies: z.int().min(2).max(200).describe('How many requests concurrent sends at once; 10 by default'),
  scenarios: z.array(text),
  setup: steps.describe('Steps before each scenario'),
  prepare: steps.describe('Steps before each attempt, such as filling in the form'),
  teardown: steps.describe('Steps after each scenario; with ${identity}, once for each record'),
};

export type DrillSettings = Partial<z.output<z.ZodObject<typeof drillFields>>>;
export type DrillKey = keyof DrillSettings;

/** Settings that know where they were written. */
export interface Drill {
  settings: DrillSettings;
  /** `path` starts with a setting's name. */
  locate(path: Path): SourceLocation;
  /** A setting as its user writes it: `countUrl`, or `--count-url`. */
  nameOf(key: DrillKey): string;
  /** A suite's own steps, which run around the drill's. */
  around?: { setup?: StepList; teardown?: StepList };
}

/** Each setting, and the one that it needs. */
const NEEDS: [DrillKey, DrillKey][] = [
  ['params', 'tool'],
  ['changed', 'tool'],
  ['countParams', 'countTool'],
  ['statusParams', 'statusTool'],
  ['refuseOtherAccount', 'otherAccount'],
  ['outcome', 'button'],
];

/** What is wrong with the settings as a whole, and which of them to point at. */
export function drillProblem(
  given: DrillSettings,
  nameOf: Drill['nameOf'] = String,
): { key?: DrillKey; message: string } | undefined {
  const { tool, button, params = {}, changed, countUrl, countTool } = given;
  if (!tool && !button) return { message: `There is nothing to drill. Give ${nameOf('tool')} or ${nameOf('button')}.` };
  if (!countUrl === !countTool) {
    const message = `A drill judges by counting what the server holds. Give either ${nameOf('countUrl')} or ${nameOf('countTool')}.`;
    return { key: countTool ? 'countTool' : undefined, message };
  }
  if (countTool && countTool === tool) {
    return { key: 'countTool', message: `Counting with ${tool} would write. Name a tool that only reads.` };
  }
  if (!tool && !given.identity) {
    const message = `A button gives no answer. Set ${nameOf('identity')} to the selector that shows what was made.`;
    return { key: 'button', message };
  }
  for (const [key, needed] of NEEDS) {
    if (given[key] && !given[needed])
      return { key, message: `It takes ${nameOf(needed)} to use ${nameOf(key)}. Add it.` };
  }
  if (changed && sameJson({ ...params, ...changed }, params)) {
    return { key: 'changed', message: `Nothing in ${nameOf('changed')} differs from ${nameOf('params')}.` };
  }
  const keyed = Object.keys(changed ?? {}).find((name) => holdsKey(params[name]) && !holdsKey(changed?.[name]));
  if (keyed) return { key: 'changed', message: `The key must stay the same, so keep \${key} in "${keyed}".` };
  for (const key of tool && !given.button ? (['countPath', 'identity'] as const) : (['countPath'] as const)) {
    try {
      parsePath(given[key] ?? '');
    } catch (error) {
      return { key, message: messageOf(error) };
    }
  }
  return undefined;
}

/** Whether `${key}` appears anywhere in a value. */
export function holdsKey(value: unknown): boolean {
  return /(?<!\$)\$\{\s*key\s*\}/.test(JSON.stringify(value) ?? '');
}

export type StepsKey = 'setup' | 'prepare' | 'teardown';

export function stepsOf({ settings, locate }: Drill, key: StepsKey): StepList {
  return { steps: settings[key] ?? [], locate: (path) => locate([key, ...path]) };
}
