// Describes a routine in plain sentences, for the person who decides whether to keep it.

import { BASE } from '../../model/contract.ts';
import { describePattern } from '../../model/match.ts';
import { formatPath } from '../../model/path.ts';
import { type Reference, referencesIn } from '../../model/references.ts';
import { isObject, type Json } from '../../util/json.ts';
import { plural, show } from '../../util/text.ts';
import { TOKEN_SECONDS } from './consent.ts';
import {
  type CallStep,
  isCheckpoint,
  nameOf,
  type PickStep,
  type Routine,
  shownAt,
  toolOf,
  type WriteShape,
} from './format.ts';
import { TYPE_WORDS } from './inputs.ts';

/** Each is a list of sentences. They hold page text, so a terminal needs `oneLine` around each. */
export interface Review {
  where: string[];
  enter: string[];
  /** One entry a step. */
  steps: string[];
  writes: string[];
  asks: string[];
  notes: string[];
}

const and = (words: string[]): string => new Intl.ListFormat('en-GB', { style: 'long' }).format(words);

function describeReference({ name, path }: Reference): string {
  if (name === 'inputs') return `your ${formatPath(path)}`;
  if (name === 'keys') return 'an idempotency key that is new for each run';
  return path.length
    ? `the fresh ${formatPath(path)} of ${name === 'account' ? 'the account' : name}`
    : `the fresh ${name}`;
}

function describeValue(value: Json): string {
  const references = referencesIn(value);
  if (!references.length) return `always ${show(value, 100)}`;
  return references[0]?.text === value ? describeReference(references[0]) : show(value, 200);
}

function routesOf(shapes: readonly WriteShape[]): string {
  return and(
    shapes.map(({ route, times = 1, fixed = {} }) => {
      const operation = Object.entries(fixed).map(([name, value]) => `${name} ${value}`);
      return `${route}${operation.length ? ` (${operation.join(', ')})` : ''}${times > 1 ? ` up to ${times} times` : ''}`;
    }),
  );
}

function describeCall(routine: Routine, step: CallStep): string {
  const fields = Object.entries(step.input ?? {}).map(([name, value]) => `${name} is ${describeValue(value)}`);
  const { readOnly } = toolOf(routine, step).annotations;
  const verb = isCheckpoint(routine, step) ? 'Ask you, then call' : readOnly ? 'Read from' : 'Call';
  const named = step.as ? ` (as ${step.as})` : '';
  return `${verb} ${step.call}${named}${fields.length ? `, where ${and(fields)}` : ''}.`;
}

function describePick({ pick, where, as }: PickStep): string {
  const tests = Object.entries(isObject(where) ? where : {}).map(([name, wanted]) =>
    typeof wanted === 'object'
      ? `${name} is ${describePattern(wanted)}`
      : `${name} is ${describeValue(wanted).replace('always ', '')}`,
  );
  return `Take the one ${as} in ${pick}${tests.length ? ` whose ${and(tests)}` : ''}. With none, stop.`;
}

export function reviewRoutine(routine: Routine): Review {
  const { url, account, inputs, steps, tools, tokenSeconds = TOKEN_SECONDS } = routine;
  const { onLoad = [], incidental = [], notes = [] } = routine;
  const calls = steps.filter((step) => 'call' in step);
  const checkpoints = calls.filter((step) => isCheckpoint(routine, step));
  const origins = [...new Set(tools.map(({ origin }) => (origin === BASE ? 'the base URL' : origin)))];
  const writes = checkpoints.map(({ call, writes: shapes, status }) => {
    const what = shapes?.length
      ? `${call} sends ${routesOf(shapes)}.`
      : `${call} counts as a write, though it sends none.`;
    return `${what} If its answer is lost, ${status ? `${status.call} is asked` : 'the run stops'}; it is never sent again unasked.`;
  });
  const asks = steps.flatMap((step, index) => {
    if ('pick' in step) return [`To choose the ${step.as}, if several qualify.`];
    if (!isCheckpoint(routine, step)) return [];
    const facts = shownAt(routine, index);
    const shown = facts.length ? `its input and the current ${and(facts)}` : 'its input';
    return [`Before ${nameOf(step)}, with ${shown}. If any of that then changes, you are asked again.`];
  });
  const lifetime = tokenSeconds % 60 ? plural(tokenSeconds, 'second') : plural(tokenSeconds / 60, 'minute');
  if (checkpoints.length) asks.push(`A confirmation covers one write, and a token lasts ${lifetime}.`);
  return {
    where: [
      ...(routine.description ? [routine.description] : []),
      `It starts at ${url}, and uses tools of ${and(origins)} only, as they were when it was reviewed.`,
      account
        ? `It runs only for the account that it was saved for, which ${account.tool} tells.`
        : 'It runs for whoever is signed in.',
    ],
    enter: Object.keys(inputs).length
      ? Object.entries(inputs).map(([name, type]) => `${name}: ${TYPE_WORDS[type]}.`)
      : ['Nothing.'],
    steps: steps.map((step) =>
      'goto' in step ? `Go to ${step.goto}.` : 'pick' in step ? describePick(step) : describeCall(routine, step),
    ),
    writes: [
      ...writes,
      ...calls.flatMap(({ call, reads }) =>
        reads?.length ? [`${call} sends ${routesOf(reads)} without asking, as a read.`] : [],
      ),
      ...(onLoad.length ? [`The page sends ${routesOf(onLoad)} by itself while it loads.`] : []),
      ...(incidental.length ? [`The page sends ${routesOf(incidental)} as analytics or to refresh a token.`] : []),
      `${writes.length ? 'Any other' : 'Nothing. Any'} write is blocked in the browser.`,
    ],
    asks: asks.length ? asks : ['Never.'],
    notes,
  };
}
