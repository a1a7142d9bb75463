import type { z } from 'zod';
import { jsonObject } from './fields.ts';

/** What a test holds under `drill:`. */
export const testDrill = jsonObject;
export type TestDrill = z.output<typeof testDrill>;
