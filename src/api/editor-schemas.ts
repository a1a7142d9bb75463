// The JSON Schemas that the build writes to dist/schemas, for completion and checking in editors.

import { z } from 'zod';
import { contractSchema } from '../config/contract.ts';
import { checkKeys } from '../config/project/check.ts';
import { configSchema } from '../config/project/schema.ts';
import { loadRules } from '../features/check/index.ts';
import { loadDrillPlanner } from '../features/drill/index.ts';
import { loadEvalSchema } from '../features/eval/index.ts';
import { routineSchema } from '../features/routine/index.ts';
import { loadSuiteFormat } from '../features/suite/index.ts';
import { steps } from '../runtime/steps/kinds.ts';

export { schemaType } from '../features/contract/index.ts';

/** Draft-07, which every editor reads. They describe what may be written, not what it is read as. */
export async function editorSchemas(): Promise<[string, object][]> {
  const { drillSchema, drillFileSchema } = await loadDrillPlanner();
  const formats = {
    config: configSchema(steps).extend(checkKeys((await loadRules()).RULE_NAMES, { plugins: true })),
    suite: (await loadSuiteFormat()).suiteSchema(drillSchema),
    evals: (await loadEvalSchema()).evalsSchema,
    routine: routineSchema,
    contract: contractSchema,
    drill: drillFileSchema,
  };

  return Object.entries(formats).map(([name, schema]) => {
    const written = z.toJSONSchema(schema, { target: 'draft-7', io: 'input', unrepresentable: 'any', reused: 'ref' });
    return [name, { title: `webmcp-proof ${name}`, ...written }];
  });
}
