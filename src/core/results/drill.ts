export type DrillPlan = unknown;
export type DrillResult = unknown;
