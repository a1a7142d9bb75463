// Everything that the inspector's page may ask for.
import { z } from 'zod';
import { jsonObject } from '../config/fields.ts';

const share = z.number().min(0).max(1);
const row = z.int();
const acceptDialogs = z.boolean().optional();

const gesture = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['click', 'move']), x: share, y: share }),
  z.object({ type: z.literal('scroll'), x: share, y: share, right: z.number(), down: z.number() }),
  z.object({ type: z.literal('key'), key: z.string().max(100) }),
  z.object({ type: z.literal('text'), text: z.string().max(10_000) }),
  z.object({ type: z.literal('wake') }),
  z.object({ type: z.literal('choose'), value: z.string() }),
]);

const picked = { rows: z.array(row), file: z.string(), name: z.string() };
const wish = z.discriminatedUnion('as', [
  z.object({ as: z.literal('test'), ...picked, values: z.boolean() }),
  z.object({
    as: z.literal('routine'),
    ...picked,
    inputs: z.record(z.string(), z.string()),
    /** As TOOL:PATH. */
    account: z.string().optional(),
    statusTool: z.string().optional(),
  }),
]);

export const orderSchema = z.discriminatedUnion('op', [
  z.object({
    op: z.literal('run'),
    tool: z.string(),
    frameId: z.string().optional(),
    input: jsonObject,
    acceptDialogs,
  }),
  /** A call that was not sent for its schema is sent as it is. */
  z.object({ op: z.literal('again'), row, acceptDialogs }),
  z.object({ op: z.literal('cancel'), row }),
  z.object({ op: z.literal('goto'), url: z.string() }),
  z.object({ op: z.literal('reload') }),
  z.object({ op: z.literal('gesture'), gesture, acceptDialogs }),
  z.object({ op: z.literal('clear') }),
  z.object({ op: z.literal('draft'), wish }),
  z.object({ op: z.literal('save'), wish }),
  /** Runs a test that this inspector has saved. */
  z.object({ op: z.literal('try'), file: z.string() }),
]);

export type Order = z.output<typeof orderSchema>;
/** What to make of some rows. */
export type Wish = z.output<typeof wish>;
