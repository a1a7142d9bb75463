/** A gesture as a suite's step. A `fill` without a value typed a secret. */
export type UserAction =
  { click: string } | { press: string; on?: string } | { fill: string; value?: string | boolean };
