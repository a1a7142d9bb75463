// What a shape says besides the rules that we can compare: annotations, and rules that we can only tell apart.

import type { ChangeKind } from '../../model/changes.ts';
import { compareText, type Json, type JsonType, stableJson } from '../../util/json.ts';
import { truncate } from '../../util/text.ts';
import { type SchemaChange, schemaChange } from './changes.ts';
import { VALUE_RULE } from './constraints.ts';
import { EXCLUSIVE, keyword, type Shape } from './shape.ts';

/** Keywords that act together, and the type that they apply to if only one. */
const OPAQUE: { names: string[]; type?: JsonType }[] = [
  { names: ['not'] },
  { names: ['if', 'then', 'else'] },
  { names: [EXCLUSIVE] },
  { names: ['contains', 'minContains', 'maxContains'], type: 'array' },
  { names: ['unevaluatedItems'], type: 'array' },
  ...['dependencies', 'dependentRequired', 'dependentSchemas', 'propertyNames']
    .concat('patternProperties', 'unevaluatedProperties')
    .map((name) => ({ names: [name], type: 'object' as const })),
];

const NOT_ANNOTATIONS = new Set([
  ...OPAQUE.flatMap(({ names }) => names),
  ...['type', 'enum', 'const', 'allOf', 'anyOf', 'oneOf'],
  ...['$ref', '$defs', '$comment'],
]);

function opaqueRules({ parts, document }: Shape, names: string[]): string[] {
  return parts
    .filter((part) => names.some((name) => Object.hasOwn(part, name)))
    .map((part) => {
      // What is "unevaluated" depends on everything around it.
      const rule: Json = names[0]?.startsWith('unevaluated') ? part : names.map((name) => part[name] ?? null);
      return document.fingerprint(rule);
    });
}

function compareOpaque(old: Shape, now: Shape): SchemaChange[] {
  return OPAQUE.filter(({ type = old.type }) => type === old.type).flatMap(({ names }) => {
    const [before, after] = [opaqueRules(old, names), opaqueRules(now, names)];
    const name = names.join('/');
    const dropped = before.some((rule) => !after.includes(rule));
    // Dropping patternProperties hands its fields to additionalProperties, which may refuse them.
    if (after.some((rule) => !before.includes(rule)) || (dropped && name === 'patternProperties')) {
      return [
        schemaChange('undecidable', `has a new or changed rule (${name}) whose effect on callers cannot be decided`),
      ];
    }
    return dropped ? [schemaChange('range_widened', `lost a rule (${name})`)] : [];
  });
}

/** `changed its description from "a" to "b"`. Long texts are cut to the part that differs. */
export function describeChange(name: string, before: string | undefined, after: string | undefined): string {
  if (before === undefined) return `has a new ${name}: ${after}`;
  if (after === undefined) return `lost its ${name} ${truncate(before, 200)}`;
  let common = 0;
  while (common < before.length && before[common] === after[common]) common++;
  const from = common > 200 ? common - 40 : 0;
  const cut = (text: string): string => (from ? '…' : '') + text.slice(from);
  return `changed its ${name} from ${truncate(cut(before), 400)} to ${cut(after)}`;
}

function compareAnnotation(old: Shape, now: Shape, name: string): SchemaChange[] {
  const [before, after] = [old, now].map((shape) => {
    const texts = [...new Set(keyword(shape, name).map(stableJson))].sort(compareText);
    return texts.length ? texts.join(', ') : undefined;
  });
  const kind: ChangeKind =
    name === 'default'
      ? 'default_changed'
      : /^(description|title|examples)$/.test(name)
        ? 'description_changed'
        : 'undecidable';
  return before === after ? [] : [schemaChange(kind, describeChange(name, before, after))];
}

export function compareAnnotations(old: Shape, now: Shape): SchemaChange[] {
  const names = new Set([...old.parts, ...now.parts].flatMap(Object.keys));
  const notes = [...names].filter((name) => !NOT_ANNOTATIONS.has(name) && !VALUE_RULE.test(name));
  return [...compareOpaque(old, now), ...notes.flatMap((name) => compareAnnotation(old, now, name))];
}
