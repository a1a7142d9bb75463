import { findSession } from '../../session/client.ts';
import { sessionNames } from '../../session/registry.ts';
import { listOf } from '../../util/text.ts';
import { sessionName } from '../calling.ts';
import { type Define, examples } from '../command.ts';

export const define: Define = (program, act) => {
  program
    .command('close')
    .description('close a session and its browser')
    .option('--all', 'every session of this user')
    .addHelpText('after', examples('--session shop close', 'close --all'))
    .action(
      act(async (context, _: [], { all }: { all?: boolean }) => {
        const sessions: string[] = [];
        for (const name of all ? sessionNames() : [sessionName(context)]) {
          const channel = await findSession(name);
          await channel?.end();
          if (channel) sessions.push(name);
        }
        const text = sessions.length ? `${context.style.green('✓')} Closed ${listOf(sessions)}` : 'Nothing was open.';
        return { data: { closed: true, sessions }, text: () => text };
      }),
    );
};
