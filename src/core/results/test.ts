export type TestPlan = unknown;
export type TestResult = unknown;
