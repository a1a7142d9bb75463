import { columns } from '../../report/calling.ts';
import { findSession } from '../../session/client.ts';
import type { Data } from '../../session/protocol.ts';
import { sessionNames } from '../../session/registry.ts';
import { TIMED_OUT, within } from '../../util/async.ts';
import { oneLine, plural } from '../../util/text.ts';
import { type Define, examples } from '../command.ts';

type Summary = Data<'describe'> & { name: string; pid: number; startedAt: string };

async function describe(name: string): Promise<Summary[]> {
  const channel = await findSession(name);
  if (!channel) return [];
  const reply = await within(5_000, channel.send({ op: 'describe' }));
  await channel.close();
  const state = (reply !== TIMED_OUT && reply.data) || { url: '', tools: 0, calls: 0, alive: false };
  return [{ name, pid: channel.entry.pid, startedAt: channel.entry.startedAt, ...(state as Data<'describe'>) }];
}

export const define: Define = (program, act) => {
  program
    .command('sessions')
    .description('show the open sessions')
    .addHelpText('after', examples('sessions --json'))
    .action(
      act(async () => {
        const sessions = (await Promise.all(sessionNames().map(describe))).flat();
        const rows = sessions.map(({ name, tools, calls, url, alive }) => [
          name,
          plural(tools, 'tool'),
          plural(calls, 'call'),
          alive ? oneLine(url) : 'its page has gone; open it again',
        ]);
        const lines = columns(rows).map((row) => row.join('  '));
        return { data: { sessions }, text: () => lines.join('\n') || 'No session is open.' };
      }),
    );
};
