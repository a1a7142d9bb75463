import { DEFAULTS } from '../../util/limits.ts';
import { addWaitFlag, sessionName, unlessInterrupted, type WaitFlags } from '../calling.ts';
import { type Define, examples } from '../command.ts';
import { overridesOf, wholeNumber } from '../flags.ts';
import { openedOutcome } from '../opening.ts';

export const define: Define = (program, act) => {
  const command = program
    .command('open')
    .summary('open a page, and keep it open')
    .description('Open a page in a session, which stays open between commands. Browser and log-in flags belong here.')
    .argument('[url]', "a URL or a path (default: the config's base URL)")
    .option(
      '--idle <ms>',
      'end a new session after this long without a command',
      wholeNumber(1),
      DEFAULTS.sessionIdleMs,
    );
  addWaitFlag(command)
    .addHelpText(
      'after',
      examples('open http://localhost:3000/', '--session shop open ./dist/ --storage-state kim.json'),
    )
    .action(
      act(async (context, [url]: [string | undefined], flags: WaitFlags & { idle: number }) => {
        const channel = await (await import('../../session/start.ts')).startSession(sessionName(context), flags.idle);
        const overrides = overridesOf(context.flags);
        const opening = channel.send({ op: 'open', url, cwd: process.cwd(), overrides, waitMs: flags.wait });
        const reply = await unlessInterrupted(context, opening);
        // The session's process has no stderr of its own.
        for (const warning of reply.data?.browser?.warnings ?? []) context.progress(`Warning: ${warning}`);
        return openedOutcome(context, reply);
      }),
    );
};
