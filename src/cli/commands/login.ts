import { once } from 'node:events';
import { type Define, examples } from '../command.ts';
import { optionsOf } from '../operation.ts';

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
        const confirm = (): Promise<string | undefined> => {
          context.progress('Log in in the browser window, then press Enter here.');
          return Promise.race([
            once(process.stdin, 'data').then(() => undefined),
            once(process.stdin, 'end').then(() => 'Standard input ended before Enter was pressed.'),
          ]);
        };
        const { saveLogin } = await import('../../api/login.ts');
        return saveLogin(written, { ...optionsOf(context), output, confirm });
      }),
    );
};
