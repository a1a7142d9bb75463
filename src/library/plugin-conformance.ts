// Compiled, never loaded: the type check fails once our own types no longer give what the public ones promise.
import type { Audit } from '../explore/audit.ts';
import type { CheckRun } from '../features/check/index.ts';
import type { ViewedRun } from '../model/view.ts';
import type { ReportedRun, Rule } from './plugin-types.ts';
import type { Finding } from './run-types.ts';

type Satisfies<Ours extends Promised, Promised> = Ours;
type Results<View> = { [Key in keyof View]: View[Key] extends (run: never) => infer Result ? Result : unknown };

export type Conformance = [
  Satisfies<Audit, Parameters<Rule['judge']>[0]>,
  Satisfies<ViewedRun, Omit<ReportedRun, 'view'>>,
  Satisfies<Results<ViewedRun['view']>, Results<ReportedRun['view']>>,
  Satisfies<CheckRun['results'][number]['findings'][number], Finding>,
];
