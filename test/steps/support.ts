import { expect, test } from 'vitest';
import { parseYamlDocument } from '../../src/config/parse-yaml.ts';
import { stepsAt } from '../../src/config/steps.ts';
import { validate } from '../../src/config/validate.ts';
import { steps } from '../../src/runtime/steps/kinds.ts';
import { checkSteps, settleFor } from '../../src/runtime/steps/plan.ts';
import { runSteps } from '../../src/runtime/steps/run.ts';
import { html, site } from '../support/site.ts';

/** A YAML list of steps, read and checked as a file's would be. */
export function readSteps(yaml: string, known: string[] = []) {
  const document = parseYamlDocument(yaml, 'steps.yaml');
  const list = stepsAt(document, [], validate(document, steps));
  checkSteps(list, known);
  return list;
}

export interface Pair {
  steps: string;
  /** The page's script, in which `broken` tells the site that must fail from its look-alike. */
  script?: string;
  body?: string;
  routes?: (broken: boolean) => object;
  /** What the failure on the broken site says. */
  says: string | RegExp;
  kind?: string;
  /** Deadline of a wait on the broken site. */
  waitMs?: number;
}

export async function runOn(
  harness,
  { steps, script = '', body, routes }: Partial<Pair>,
  broken = false,
  waitMs = 20_000,
) {
  const server = await site({
    '/': html(`const broken = ${broken};\n${script}`, body),
    '/api': { ok: true },
    ...routes?.(broken),
  });
  const list = readSteps(steps);
  const page = await harness.openPage(server.url, { settle: settleFor(list.steps) });
  try {
    return { ...(await runSteps(page, list, { waitMs })), server };
  } finally {
    await page.close();
  }
}

/** One test for each entry: its steps pass on the sound site and fail, for the stated reason, on the broken one. */
export function pairs(harness, entries: Record<string, Pair>) {
  for (const [name, pair] of Object.entries(entries)) {
    test(name, async () => {
      expect((await runOn(await harness(), pair)).failure).toBeUndefined();
      const { failure } = await runOn(await harness(), pair, true, pair.waitMs ?? 200);
      expect(failure?.message ?? 'It passed.').toMatch(pair.says);
      expect(failure.kind).toBe(pair.kind ?? 'expectation');
    });
  }
}
