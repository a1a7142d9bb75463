import { callOutcome, sendRequest } from '../calling.ts';
import { type Define, examples } from '../command.ts';

export const define: Define = (program, act) => {
  program
    .command('cancel')
    .summary("cancel a session's call")
    .description('Cancel a call of this session. Exits 1, like every canceled call.')
    .argument('<id>', 'the invocationId')
    .addHelpText('after', examples('--session shop cancel 5F0C2B7A9D'))
    .action(
      act(async (context, [id]: [string]) =>
        callOutcome(context, await sendRequest(context, { op: 'cancel', id }), true),
      ),
    );
};
