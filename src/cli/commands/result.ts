import { callOutcome, sendRequest } from '../calling.ts';
import { type Define, examples } from '../command.ts';

export const define: Define = (program, act) => {
  program
    .command('result')
    .summary("wait for a session's call")
    .description('Wait for a call of this session. With --timeout it also waits for a person to submit a form.')
    .argument('<id>', 'the invocationId')
    .addHelpText('after', examples('--session shop result 5F0C2B7A9D --timeout 60000'))
    .action(
      act(async (context, [id]: [string]) =>
        callOutcome(context, await sendRequest(context, { op: 'result', id, timeoutMs: context.flags.timeout }), true),
      ),
    );
};
