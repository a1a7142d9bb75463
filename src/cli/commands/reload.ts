import { addWaitFlag, sendRequest, type WaitFlags } from '../calling.ts';
import { type Define, examples } from '../command.ts';
import { openedOutcome } from '../opening.ts';

export const define: Define = (program, act) => {
  addWaitFlag(program.command('reload').description("reload a session's page"))
    .addHelpText('after', examples('--session shop reload'))
    .action(
      act(async (context, _: [], { wait }: WaitFlags) =>
        openedOutcome(context, await sendRequest(context, { op: 'reload', waitMs: wait })),
      ),
    );
};
