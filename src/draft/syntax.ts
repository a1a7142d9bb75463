// How drafted files write literals, references and the names of results.
import { formatPath, type Path } from '../model/path.ts';
import type { Tool } from '../model/records.ts';
import type { Json, JsonObject } from '../util/json.ts';

/** A copy in which `${` is no reference. */
export function literal<T extends Json>(value: T): T {
  return JSON.parse(JSON.stringify(value).replaceAll('${', () => '$${')) as T;
}

/** The same for a URL, in a form that every file reads alike. A link must not make a test send `${env.SECRET}`. */
export const literalUrl = (url: string): string => url.replaceAll('${', () => '$%7B');

/** Undefined for a path with a brace or a default in it, which a reference cannot spell. */
export const referenceAt = (path: Path): string | undefined =>
  /[{}]|:-/.test(path.join()) ? undefined : `\${${formatPath(path)}}`;

export const callStep = ({ name }: Tool, input: JsonObject): JsonObject => ({
  call: literal(name),
  ...(Object.keys(input).length > 0 && { input }),
});

/** The steps with an `as` only where a later step refers to it. */
export function withoutUnusedNames(steps: JsonObject[]): JsonObject[] {
  const text = JSON.stringify(steps);
  const isUsed = (name: string): boolean =>
    steps.some((step) => step.await === name || step.cancel === name) ||
    ['}', '.', '['].some((next) => text.includes(`\${${name}${next}`));
  return steps.map(({ as, expect, ...step }) => ({
    ...step,
    ...(typeof as === 'string' && isUsed(as) && { as }),
    ...(expect !== undefined && { expect }),
  }));
}
