// The JSON Schemas that the build writes to dist/schemas, for completion and checking in editors.
import { z } from 'zod';
import { contractSchema } from '../config/contract.ts';
import { configSchema } from '../config/project/schema.ts';
import { drillFileSchema } from '../features/drill/format.ts';
import { evalsSchema } from '../features/eval/format/schema.ts';
import { routineSchema } from '../features/routine/index.ts';
import { suiteSchema } from '../features/suite/format.ts';

const FORMATS = {
  config: configSchema,
  suite: suiteSchema,
  evals: evalsSchema,
  routine: routineSchema,
  contract: contractSchema,
  drill: drillFileSchema,
};
export type FormatName = keyof typeof FORMATS;

/** Draft-07, which every editor reads. They describe what may be written, not what it is read as. */
export function editorSchemas(): [FormatName, object][] {
  return Object.entries(FORMATS).map(([name, schema]) => {
    const written = z.toJSONSchema(schema, { target: 'draft-7', io: 'input', unrepresentable: 'any', reused: 'ref' });
    return [name as FormatName, { title: `webmcp-proof ${name}`, ...written }];
  });
}
