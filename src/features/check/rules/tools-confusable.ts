import type { Tool } from '../../../model/records.ts';
import { show } from '../../../util/text.ts';
import { singular, wordsOf } from '../../../util/words.ts';
import { eachTool, type Rule } from '../rule.ts';

const FILLERS = new Set(
  'a an the this that of for and in with by all any it its is are tool use given our your please'.split(' '),
);
const SYNONYMS = [
  'get fetch retrieve read return give load obtain',
  'search find lookup look query',
  'create add make',
  'delete remove erase',
  'update edit modify change',
  'info information detail data',
  'catalog catalogue',
  'shop store',
  'product item',
].map((line) => line.split(' '));
/** Words that mark another version of the same tool. */
const VARIANT = /^(v\d+|v|new|old|copy|alt|legacy)$/;

interface Meaning {
  letters: string;
  name: string;
  /** In order, since "Celsius to Fahrenheit" is not "Fahrenheit to Celsius". */
  description: string[];
  text: string;
  /** What it takes one of, and what it takes all of. */
  single: string[];
  every: string[];
}

function termsOf(text: string): string[] {
  const words = wordsOf(text).filter((word) => !FILLERS.has(word) && word !== 'up');
  return words.map((word) => {
    const stem = singular(word.replace(/(?<=ch|sh)es$/, ''));
    return SYNONYMS.find((group) => group.includes(stem))?.[0] ?? stem;
  });
}

const termsAfter = (quantifier: RegExp, text: string): string[] =>
  text
    .split(quantifier)
    .slice(1)
    .flatMap((rest) => termsOf(rest).slice(0, 1));

const meanings = new WeakMap<Tool, Meaning>();

function meaningOf(tool: Tool): Meaning {
  const meaning = meanings.get(tool) ?? {
    letters: wordsOf(tool.name).join(''),
    name: termsOf(tool.name)
      .filter((term) => !VARIANT.test(term))
      .join(' '),
    description: termsOf(tool.description),
    text: termsOf(tool.description).join(),
    single: termsAfter(/\b(?:an?|one)\b/i, tool.description),
    every: termsAfter(/\b(?:all|every)\b/i, tool.description),
  };
  meanings.set(tool, meaning);
  return meaning;
}

/** Whether one description is the other with a word more, which the name does not stress. */
function addsLittle(long: Meaning, short: Meaning): boolean {
  if (short.description.length < 4 || long.description.length !== short.description.length + 1) return false;
  const at = long.description.findIndex((term, index) => term !== short.description[index]);
  const stressed = long.name.split(' ').includes(long.description[at] as string);
  return !stressed && long.description.toSpliced(at, 1).join() === short.description.join();
}

const takesAllOf = (all: Meaning, one: Meaning): boolean =>
  all.every.some((term) => one.single.includes(term) && !one.every.includes(term));

function likeness(a: Tool, b: Tool): string | undefined {
  if (a.name === b.name) return 'Another frame offers a tool of the same name';
  const [one, other] = [meaningOf(a), meaningOf(b)];
  if (one.letters === other.letters) return `The name differs from ${b.name} only in spelling`;
  if (takesAllOf(one, other) || takesAllOf(other, one)) return undefined;
  if (one.description.length && one.text === other.text) {
    return `The description says the same as that of ${b.name}`;
  }
  if (addsLittle(one, other) || addsLittle(other, one))
    return `The description says nearly the same as that of ${b.name}`;
  if (one.name !== other.name) return undefined;
  const shared = new Set(one.description.filter((term) => other.description.includes(term))).size;
  const all = new Set([...one.description, ...other.description]).size;
  return shared / all >= 0.6 ? `The name and the description mean nearly the same as those of ${b.name}` : undefined;
}

export const toolsConfusable: Rule = {
  summary: 'Two tools are too alike for a model to tell apart.',
  severity: 'warning',
  fix: 'Merge them, or say in each description when to use it and when the other.',
  judge: eachTool(({ tool, beside, after }, { subjects }) => {
    // Each pair is reported once, at the tool that came later.
    const isLater = (other: Tool): boolean =>
      beside.indexOf(other) < beside.indexOf(tool) ||
      (after.length > 0 && !subjects.some((subject) => subject.tool === other));
    for (const other of beside) {
      const why = other !== tool && likeness(tool, other);
      if (!why || !isLater(other)) continue;
      const evidence = [tool, other].map(({ name, description }) => `${name}: ${show(description, 120)}`);
      return [{ message: `${why}, so a model cannot tell which to call.`, evidence }];
    }
    return [];
  }),
};
