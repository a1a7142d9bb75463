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
