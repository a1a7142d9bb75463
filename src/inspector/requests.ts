// The requests that the inspector's UI can send.
import { z } from 'zod';
import { jsonObject } from '../config/fields.ts';

const fraction = z.number().min(0).max(1);
const row = z.int();
const acceptDialogs = z.boolean().optional();

const gesture = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['click', 'move']), x: fraction, y: fraction }),
  z.object({ type: z.literal('scroll'), x: fraction, y: fraction, right: z.number(), down: z.number() }),
  z.object({ type: z.literal('key'), key: z.string().max(100) }),
  z.object({ type: z.literal('text'), text: z.string().max(10_000) }),
  z.object({ type: z.literal('wake') }),
  z.object({ type: z.literal('choose'), value: z.string() }),
]);

const selection = { rows: z.array(row), file: z.string(), name: z.string() };
const saveRequest = z.discriminatedUnion('as', [
  z.object({ as: z.literal('test'), ...selection, values: z.boolean() }),
  z.object({
    as: z.literal('routine'),
    ...selection,
    inputs: z.record(z.string(), z.string()),
    /** As TOOL:PATH. */
    account: z.string().optional(),
    statusTool: z.string().optional(),
  }),
]);

export const requestSchema = z.discriminatedUnion('op', [
  z.object({
    op: z.literal('run'),
    tool: z.string(),
    frameId: z.string().optional(),
    input: jsonObject,
    acceptDialogs,
  }),
  /** Repeats a call. One that failed validation is sent without it. */
  z.object({ op: z.literal('again'), row, acceptDialogs }),
  z.object({ op: z.literal('cancel'), row }),
  z.object({ op: z.literal('goto'), url: z.string() }),
  z.object({ op: z.literal('reload') }),
  z.object({ op: z.literal('gesture'), gesture, acceptDialogs }),
  z.object({ op: z.literal('clear') }),
  z.object({ op: z.literal('draft'), save: saveRequest }),
  z.object({ op: z.literal('save'), save: saveRequest }),
  /** Runs a test that this inspector has saved. */
  z.object({ op: z.literal('try'), file: z.string() }),
]);

export type InspectorRequest = z.output<typeof requestSchema>;
/** Which rows to save, and as what. */
export type SaveRequest = z.output<typeof saveRequest>;
