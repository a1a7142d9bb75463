// webmcp-proof/playwright. Every export is a compatibility promise, so keep them few.
import {
  test as base,
  expect as baseExpect,
  type Expect,
  type ExpectMatcherState,
  type MatcherReturnType,
  type TestType,
} from '@playwright/test';
import { toHaveOutput, toHaveWrites } from './call-matchers.ts';
import { fixtures } from './fixtures.ts';
import { toHaveTool, toHaveTools } from './tool-matchers.ts';
import type { MatcherOptions, WebMcp } from './types.ts';

export type { DrillOptions, StartedCall, WebMcp } from './types.ts';

type Matcher<Given extends unknown[]> = (
  this: ExpectMatcherState,
  received: unknown,
  ...given: Given
) => Promise<MatcherReturnType>;

type Matchers = {
  /** Waits until the page offers the tool. `matching` is a pattern for it, such as for its annotations. */
  toHaveTool: Matcher<[name: string, options?: MatcherOptions & { matching?: object }]>;
  /** Waits until the page offers these tools and no others. */
  toHaveTools: Matcher<[names: readonly string[], options?: MatcherOptions]>;
  /** Waits for a call's answer, and matches its `value` with a pattern. */
  toHaveOutput: Matcher<[pattern: unknown, options?: MatcherOptions]>;
  /** Waits until a call has made this many writes; at least one by default. */
  toHaveWrites: Matcher<[count?: number | object, options?: MatcherOptions]>;
};

type WithWebMcp<Test> =
  Test extends TestType<infer Own, infer Worker> ? TestType<Own & { webmcp: WebMcp }, Worker> : never;

/** Playwright's `test`, with the `webmcp` fixture and with WebMCP turned on in Chromium. */
export const test: WithWebMcp<typeof base> = base.extend(fixtures);

/** Playwright's `expect`, with matchers for tools, output and writes. */
export const expect: Expect<Matchers> = baseExpect.extend({ toHaveTool, toHaveTools, toHaveOutput, toHaveWrites });
