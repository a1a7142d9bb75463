export type EvalPlan = unknown;
export type TrialResult = unknown;
