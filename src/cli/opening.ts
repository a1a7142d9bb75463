import { type Reply, unpack } from '../session/protocol.ts';
import { oneLine } from '../util/text.ts';
import { withFooter } from './calling.ts';
import type { Outcome } from './command.ts';
import type { Context } from './context.ts';

export function openedOutcome(context: Context, reply: Reply<'open'>): Outcome {
  const { data } = unpack(reply);
  const { style } = context;
  const failed = (data.status ?? 0) >= 400;
  const mark = failed ? style.yellow(`! HTTP ${data.status}`) : style.green('✓');
  const line = [mark, data.title && style.bold(oneLine(data.title)), oneLine(data.url)].filter(Boolean).join(' ');
  return { data, text: () => withFooter(line, data, context) };
}
