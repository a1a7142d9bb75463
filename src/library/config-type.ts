// The build replaces this file's declaration with plain types made from the config's JSON Schema, so users need no zod.
import type { z } from 'zod';
import type { configSchema } from '../config/project/schema.ts';

export type UserConfig = z.input<ReturnType<typeof configSchema>>;
