// Steps, as suites, drills, evals, contracts and the config hold them. Their kinds are in runtime/steps.
import { z } from 'zod';
import type { Path } from '../model/path.ts';
import type { SourceLocation } from '../util/source.ts';
import type { Document } from './document.ts';

export const FAULTS = ['lost-response', 'lost-request', 'gateway-error', 'slow-response'] as const;
export type FaultName = (typeof FAULTS)[number];

/** A name that `${…}` can start with. */
export const referenceName = z
  .string()
  .regex(/^[\p{L}_][\p{L}\d_-]*$/u, 'must be one word of letters, digits, - and _')
  .refine((name) => name !== 'env' && name !== '__proto__', 'is a reserved name. Choose another');

/** One key names its kind, whose schema has checked the others. */
export interface Step {
  readonly [key: string]: unknown;
  as?: string;
  timeout?: number;
}

/** Steps that know their place in a file. */
export interface StepList {
  steps: readonly Step[];
  /** `path` starts with a step's index. */
  locate(path: Path): SourceLocation;
}

/** The steps at `path` in a document. */
export function stepsAt(document: Pick<Document, 'locate'>, path: Path, list: readonly Step[] = []): StepList {
  return { steps: list, locate: (inner) => document.locate([...path, ...inner]) };
}

/** Several lists as one, in which each step keeps its place. */
export function joinSteps(lists: readonly StepList[], fallback: SourceLocation): StepList {
  const places = lists.flatMap((list) => list.steps.map((_, at) => ({ list, at })));
  return {
    steps: lists.flatMap(({ steps }) => steps),
    locate([index, ...rest]) {
      const place = places[Number(index)];
      return place ? place.list.locate([place.at, ...rest]) : fallback;
    },
  };
}

export const stateName = z.string().min(1).describe("One of the config's states: its page, and steps that run first");

/** A test's or a case's `state`. */
export interface StateChoice {
  name: string;
  location: SourceLocation;
  /** False if a `url` is written beside the state, or more specifically than it. */
  overridesUrl: boolean;
}

type Start = { state?: string; url?: string };

/** The state of the test or case at `path`: its own, or else its file's. */
export function stateAt(document: Document, path: Path, own: Start, file: Start): StateChoice | undefined {
  const name = own.state ?? file.state;
  if (name === undefined) return undefined;
  const location = document.locate([...(own.state ? path : []), 'state']);
  return { name, location, overridesUrl: !own.url && Boolean(own.state ?? !file.url) };
}
