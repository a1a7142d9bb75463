import type { Finding } from '../../features/doctor/finding.ts';
import { interruptedError, worstProblem } from '../../util/errors.ts';
import type { Style } from '../../util/style.ts';
import { printable } from '../../util/text.ts';
import { type Define, examples } from '../command.ts';

const NAME_WIDTH = 13;

function findingText({ name, status, message }: Finding, style: Style): string {
  const mark = { ok: style.green('✓'), warning: style.yellow('!'), failed: style.red('✗'), not_tested: style.dim('-') };
  const text = status === 'not_tested' ? `not tested: ${message}` : message;
  return `${mark[status]} ${name.padEnd(NAME_WIDTH)} ${printable(text).replaceAll('\n', `\n${' '.repeat(NAME_WIDTH + 3)}`)}`;
}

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
        const [settings, { examine }] = await Promise.all([
          context.settings(),
          import('../../features/doctor/examine.ts'),
        ]);
        const found = await context.withHarness(settings, (harness) => examine(harness, url));
        if (context.signal.aborted) throw interruptedError();
        const data = context.redactor.value({ ...found, checks: found.checks.map(({ problem, ...check }) => check) });
        return {
          data,
          problem: worstProblem(found.checks.map(({ problem }) => problem)),
          told: true,
          text: () => data.checks.map((check) => findingText(check, context.style)).join('\n'),
        };
      }),
    );
};
