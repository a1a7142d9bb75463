import { once } from 'node:events';
import { Option } from 'commander';
import { envelope } from '../../api/envelope.ts';
import { asError, type Channel, type Invoke } from '../../session/protocol.ts';
import { asProofError, ProofError, usageError, worstProblem } from '../../util/errors.ts';
import type { Json } from '../../util/json.ts';
import { plural } from '../../util/text.ts';
import { readCallLine, standardInputLines } from '../batch-input.ts';
import { addWaitFlag, type WaitFlags, withChannel } from '../calling.ts';
import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { jsonLine } from '../print.ts';

type Defaults = Omit<Invoke, 'tool' | 'input'>;
type Answer = { id?: Json; data: unknown; problem?: ProofError };

async function answer(channel: Channel, text: string, number: number, defaults: Defaults): Promise<Answer> {
  try {
    const { id, ...call } = await readCallLine(text, number);
    const reply = await channel.send({ op: 'invoke', ...defaults, ...call });
    return { id, data: reply.data ?? reply.details, problem: reply.problem && asError(reply.problem) };
  } catch (error) {
    return { data: null, problem: asProofError(error) };
  }
}

async function runBatch(context: Context, channel: Channel, defaults: Defaults): Promise<Outcome> {
  let worst: ProofError | undefined;
  let [number, calls, failures] = [0, 0, 0];
  for await (const text of standardInputLines()) {
    number++;
    if (!text.trim()) continue;
    const { id, data, problem } = await answer(channel, text, number, defaults);
    if (context.signal.aborted) break;
    calls++;
    if (problem) failures++;
    worst = worstProblem([worst, problem]);
    const written = process.stdout.write(jsonLine({ id, ...envelope(data, problem, context.redactor) }));
    if (!written) await once(process.stdout, 'drain');
  }
  if (!calls)
    throw usageError(
      'nothing_to_run',
      'Standard input held no call. Send lines like {"tool": "search", "params": {}}.',
    );
  const summary = `${failures} of ${plural(calls, 'call')} did not pass. ${worst?.message}`;
  return { data: null, streamed: true, problem: worst && new ProofError(worst.code, summary, worst.exitCode) };
}

export const define: Define = (program, act) => {
  const command = program
    .command('batch')
    .summary('call many tools: one JSON line in, one out')
    .description(
      'Read one call a line from standard input, {"tool": NAME, "params": {…}}, and print one JSON result a line. ' +
        'A line may also have "frame", "timeout", "validate", and an "id" that its result repeats.',
    )
    .argument('[url]', "a URL or a path; without one, the session's page")
    .option('--no-validate', "send input that breaks a tool's schema")
    .addOption(
      new Option('--settle <work>', "after each answer, wait for the call's own late work, or for all of the page's")
        .choices(['own', 'all'])
        .default('own'),
    );
  addWaitFlag(command)
    .addHelpText('after', examples('batch http://localhost:3000/ < calls.jsonl'))
    .action(
      act((context, [url]: [string | undefined], flags: WaitFlags & Pick<Invoke, 'validate' | 'settle'>) => {
        const { wait: waitMs, validate, settle } = flags;
        const defaults = { waitMs, validate, settle, timeoutMs: context.flags.timeout };
        return withChannel(context, url, (channel) => runBatch(context, channel, defaults));
      }),
    );
};
