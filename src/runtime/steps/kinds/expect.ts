import { z } from 'zod';
import { liveExpect } from '../../../config/steps-expect.ts';
import { defineStep, timeout } from '../define.ts';

const schema = z.strictObject({ expect: liveExpect, timeout });

export const expect = defineStep(schema, async () => ({}));
