import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { type Document, errorAt } from '../../config/document.ts';
import { fileHeader, flag, json, text } from '../../config/fields.ts';
import { isolation } from '../../config/project/suite.ts';
import { joinSteps, referenceName, stateAt, stateName, stepsAt } from '../../config/steps.ts';
import type { Placed, SuiteTest } from '../../config/suite-test.ts';
import { validate } from '../../config/validate.ts';
import type { Path } from '../../model/path.ts';
import { steps } from '../../runtime/steps/kinds.ts';
import type { Json } from '../../util/json.ts';

const vars = z.record(z.string(), json).superRefine((values, context) => {
  for (const name of Object.keys(values)) {
    const [issue] = referenceName.safeParse(name).error?.issues ?? [];
    if (issue) context.addIssue({ code: 'custom', path: [name], message: issue.message });
  }
});

/** What a suite says for all its tests, and a test for itself. */
const shared = {
  description: z.string().optional(),
  url: text.optional().describe('Absolute, relative to the base URL, or a path from the folder of the suite'),
  state: stateName.optional(),
  vars: vars.optional().describe('Named values, to use in ${…}'),
  serial: flag.optional().describe('true runs the test alone, after the parallel ones'),
  storageState: text.nullable().optional().describe('A log-in state from the folder of the suite, or null for none'),
  blockWrites: z
    .union([flag, z.literal('after-load')])
    .optional()
    .describe('true keeps every write of the page in the browser; after-load lets it load first'),
  isolation: isolation.optional(),
  skip: z.union([flag, text]).optional().describe('true, or the reason'),
};

const test = (drillSchema: z.ZodType<object>) =>
  z
    .strictObject({
      name: z.union([text, z.number().transform(String)]),
      ...shared,
      setup: steps.optional().describe("Steps that run after the suite's setup, and before this test's steps"),
      steps: steps.refine((list) => list.length > 0, 'must not be empty, or the test could not fail').optional(),
      drill: drillSchema.optional(),
    })
    .refine(({ steps, drill }) => steps || drill, 'This test has neither steps nor a drill. Add "steps:".')
    .refine(({ steps, drill }) => !(steps && drill), 'A test has steps or a drill, not both. Make two tests of it.')
    .refine(({ setup, drill }) => !(setup && drill), 'A drill has its own setup. Move these steps under "drill:".');

export const suiteSchema = (drillSchema: z.ZodType<object>) =>
  z.strictObject({
    ...fileHeader(1),
    name: text.optional(),
    ...shared,
    setup: steps.optional().describe('Steps that run before each test, on its page'),
    teardown: steps.optional().describe('Steps that run after each test, also after a failure'),
    tests: z.array(test(drillSchema)).min(1),
  });

export type SuiteSchema = ReturnType<typeof suiteSchema>;

export function readSuite(document: Document, file: string, schema: SuiteSchema): SuiteTest[] {
  const suite = validate(document, schema);
  const placed = <T>(value: T | undefined, at: Path): Placed<T> | undefined =>
    value === undefined ? undefined : { value, locate: (path) => document.locate([...at, ...path]) };
  const varsAt = (at: Path, values: Record<string, Json> = {}): NonNullable<SuiteTest['vars']> =>
    Object.entries(values).map(([name, value]) => ({ name, ...(placed(value, [...at, name]) as Placed<Json>) }));

  return suite.tests.map((own, index) => {
    const at = ['tests', index];
    const skip = own.skip ?? suite.skip;
    if (own.drill && (own.blockWrites ?? suite.blockWrites)) {
      throw errorAt(
        document.locate([...at, 'drill']),
        'A drill needs real writes. Give this test "blockWrites: false".',
      );
    }
    return {
      name: own.name,
      location: document.locate([...at, 'name']),
      dir: dirname(resolve(file)),
      steps: stepsAt(document, [...at, 'steps'], own.steps),
      url: placed(own.url, [...at, 'url']) ?? placed(suite.url, ['url']),
      state: stateAt(document, at, own, suite),
      vars: [...varsAt(['vars'], suite.vars), ...varsAt([...at, 'vars'], own.vars)],
      setup: joinSteps(
        [stepsAt(document, ['setup'], suite.setup), stepsAt(document, [...at, 'setup'], own.setup)],
        document.locate([...at, 'name']),
      ),
      teardown: stepsAt(document, ['teardown'], suite.teardown),
      // A test that writes while a drill runs would change the drill's count.
      serial: own.serial ?? suite.serial ?? (own.drill && true),
      storageState: placed(own.storageState, [...at, 'storageState']) ?? placed(suite.storageState, ['storageState']),
      blockWrites: own.blockWrites ?? suite.blockWrites,
      isolation: own.isolation ?? suite.isolation,
      skip: skip === true ? 'marked with skip' : skip || undefined,
      drill: placed(own.drill, [...at, 'drill']),
    };
  });
}
