// What the rules judge: everything that was seen on one page.
import type { Write } from '../model/calls.ts';
import type { Diagnostic, Tool } from '../model/records.ts';
import { checkError, type ProofError, personError } from '../util/errors.ts';
import { didYouMean } from '../util/suggest.ts';
import { listOf } from '../util/text.ts';
import type { Probe } from './inputs/probes.ts';
import type { Binding, CompletedCall, Recipe, RecipeStep } from './recipe.ts';

/** A crash, as against an error that the tool threw on purpose. */
export interface Crash {
  message: string;
  /** `thrown`: the call failed with it. `caught`: the tool answered with it. `beside`: it went uncaught meanwhile. */
  how: 'thrown' | 'caught' | 'beside';
}

export interface Leak {
  /** Such as `the cookie "sid"`. */
  what: string;
  /** False if only its looks say that it is a secret. */
  certain: boolean;
}

/** One probe, and what came of it. */
export interface Observation extends CompletedCall {
  probe: Probe;
  /** The calls that were made first, and the values of the input that came from them or from the page. */
  setup: RecipeStep[];
  bindings: Binding[];
  /** The tool's own writes: without the page's polling and without analytics. */
  writes: Write[];
  crash?: Crash;
  /** The element that the input became, or got into. */
  markup?: string;
  leaks: Leak[];
  /** Why a crash or a missing answer is not the tool's fault. */
  inconclusive?: string;
  /** Why it may not be. */
  caveat?: string;
  /** Other probes came before it on its page. `needed`: alone on a fresh page, the same input did not fail. */
  earlierCalls?: 'present' | 'needed';
  /** The input got past the tool's own checks: it led to a write, or to an answer that is no refusal. */
  accepted?: boolean;
}

/** How far a tool was tested. */
export interface Coverage {
  /** `exercised`: valid input got a real answer or led to a blocked write. `partial`: called, but neither. */
  level: 'exercised' | 'partial' | 'none';
  /** Why it is not `exercised`. */
  reason?: string;
  /** The one setting that would help. */
  fix?: string;
}

export interface Subject {
  tool: Tool;
  /** The calls that make it appear. */
  after: RecipeStep[];
  /** The catalog that it is part of. */
  beside: Tool[];
  /** The page or state in which this same tool is covered. It then has no recipe here, and is not counted again. */
  coveredOn?: string;
  /** Absent unless the tool is `exercised`. */
  recipe?: Recipe;
  coverage: Coverage;
  /** Every probe, the recipe's own included. */
  observations: Observation[];
  /** What could not be probed. */
  gaps: string[];
  durationMs: number;
}

export interface Audit {
  subjects: Subject[];
  diagnostics: Diagnostic[];
  /** Why the page may not have loaded as it does for a visitor. */
  blockedAtLoad?: string;
  /** Scripts from other hosts that never arrived. */
  missingScripts?: string[];
  /** What kept some tool from being probed to the end. */
  problem?: ProofError;
  maxOutputChars: number;
}

/** Why an audit that ran to its end has not checked what was asked for. */
export function auditProblem({ subjects, blockedAtLoad, problem }: Audit, wanted?: string[]): ProofError | undefined {
  if (problem) return problem;
  if (subjects.length || !blockedAtLoad) return missingToolProblem(subjects, wanted);
  return personError(
    'load_writes_held',
    `No tools appeared, and the page's own ${blockedAtLoad} was blocked as it loaded. If that only reads, list it under "reads" in the config; otherwise pass --allow-load-writes.`,
  );
}

export function missingToolProblem(subjects: Subject[], wanted: string[] = []): ProofError | undefined {
  const names = [...new Set(subjects.map(({ tool }) => tool.name))];
  const missing = wanted.find((name) => !names.includes(name));
  if (missing === undefined) return undefined;
  const offered = names.length ? ` The page offers: ${listOf(names)}` : '';
  return checkError('webmcp_tool_not_found', `No tool "${missing}".${didYouMean(missing, names)}${offered}`);
}
