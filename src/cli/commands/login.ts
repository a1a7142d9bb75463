import { once } from 'node:events';
import { checkError, personError } from '../../util/errors.ts';
import { writeWhole } from '../../util/files.ts';
import { oneLine, plural } from '../../util/text.ts';
import { unlessInterrupted } from '../calling.ts';
import { type Define, examples } from '../command.ts';

export const define: Define = (program, act) => {
  program
    .command('login')
    .summary('log in by hand, and save the storage state')
    .description('Open a window in which you log in, then save its cookies and storage for --storage-state.')
    .argument('[url]', "the log-in page (default: the config's base URL)")
    .requiredOption('-o, --output <file>', 'where to save the state')
    .addHelpText('after', examples('login https://staging.shop.example/ -o auth/kim.json'))
    .action(
      act(async (context, [written]: [string | undefined], { output }: { output: string }) => {
        const state = await context.withHarness(await context.settings({ headed: true }), async (harness) => {
          const page = await harness.openPage(await harness.resolveUrl(written), {
            storageState: null,
            rejectStatus: 'none',
          });
          context.progress('Log in in the browser window, then press Enter here.');
          const outcome = await unlessInterrupted(
            context,
            Promise.race([
              once(process.stdin, 'data').then(() => undefined),
              once(process.stdin, 'end').then(() => 'Standard input ended before Enter was pressed.'),
              page.events.until(() => !page.alive, Number.POSITIVE_INFINITY).then(() => 'The window was closed.'),
            ]),
          );
          if (outcome)
            throw personError('login_unfinished', `${outcome} Nothing was saved; run it again in a terminal.`);
          return page.storageState({ indexedDB: true });
        });
        const { cookies, origins } = state;
        if (!cookies.length && !origins.length) {
          throw checkError(
            'login_empty',
            'The site has stored no cookie, localStorage or IndexedDB, so nothing was saved.',
          );
        }
        writeWhole(output, `${JSON.stringify({ formatVersion: 1, ...state }, null, 2)}\n`, 0o600);
        const areas = [origins[0]?.localStorage.length && 'localStorage', origins[0]?.indexedDB && 'IndexedDB'].filter(
          Boolean,
        );
        const saved = `Saved ${plural(cookies.length, 'cookie')}${areas.map((area) => ` and ${area}`).join('')} to ${oneLine(output)}.`;
        return {
          data: { file: output, cookies: cookies.length, origins: origins.length },
          text: () => `${context.style.green('✓')} ${saved} Whoever has this file is logged in: keep it out of git.`,
        };
      }),
    );
};
