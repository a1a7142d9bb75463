import { type Define, examples } from '../command.ts';
import { optionsOf } from '../operation.ts';

export const define: Define = (program, act) => {
  program
    .command('doctor')
    .summary('is this machine ready, and would a page work for a visitor?')
    .description(
      'Check that this machine can list and call tools. With a URL, also load that page without the WebMCP flag, ' +
        "as a visitor's browser would, and judge its origin-trial token.",
    )
    .argument('[url]', 'a URL or a path')
    .addHelpText('after', examples('doctor', 'doctor https://shop.example/'))
    .action(
      act(async (context, [url]: [string | undefined]) => {
        const { doctor } = await import('../../api/doctor.ts');
        return doctor(url, optionsOf(context));
      }),
    );
};
