import {
  confirmationText,
  optionText,
  readRoutine,
  reportRun,
  resultText,
  runRoutineWith,
  stepText,
} from '../../../features/routine/index.ts';
import type { RunRequest } from '../../../model/routine-run.ts';
import { parseOriginMap } from '../../../runtime/origins.ts';
import { REDACTED } from '../../../semantics/redact.ts';
import { commandLine, oneLine, truncate } from '../../../util/text.ts';
import type { Outcome } from '../../command.ts';
import type { Context } from '../../context.ts';
import { askWhich, askYes, canPrompt } from './prompts.ts';

export interface RunFlags {
  input?: Record<string, string>;
  confirm?: string;
  choose?: Record<string, string>;
  url?: string;
  mapOrigin?: string[];
  outcome?: 'written' | 'not-written';
  restart?: boolean;
}

function prompts(context: Context): Pick<RunRequest, 'confirm' | 'choose'> {
  const { redactor, style } = context;
  return {
    confirm(confirmation) {
      process.stdout.write(`\n${confirmationText(redactor.value(confirmation), style)}\n`);
      return askYes(oneLine(`Continue with ${confirmation.shows.tool}?`), context);
    },
    choose({ name, options }) {
      const labelled = options.map(({ id, value }) => ({
        value: id,
        label: truncate(optionText(redactor.value(value)), 200),
      }));
      return askWhich(oneLine(`Which ${name}?`), labelled, context);
    },
  };
}

/** The same command line with a new token, without the flags that work once. */
function confirmCommand({ argv, redactor }: Context, token: string): string {
  const isSpent = (word = ''): boolean => /^--(confirm|outcome)$/.test(word);
  const kept = argv.filter(
    (word, at) => !isSpent(word) && !isSpent(argv[at - 1]) && !/^--(confirm=|outcome=|restart$)/.test(word),
  );
  const line = commandLine(['webmcp-proof', ...kept.map((word) => redactor.text(word)), '--confirm', token]);
  return oneLine(line) + (line.includes(REDACTED) ? `\n  Put the secrets back in place of ${REDACTED}.` : '');
}

export async function run(context: Context, file: string, flags: RunFlags): Promise<Outcome> {
  const routine = await readRoutine(file);
  const origins = parseOriginMap(flags.mapOrigin);
  const { redactor, style } = context;
  const result = await context.withHarness(await context.settings({ url: flags.url }), (harness) =>
    runRoutineWith(harness, routine, {
      inputs: flags.input,
      token: flags.confirm,
      choices: flags.choose,
      outcome: flags.outcome,
      restart: flags.restart,
      origins,
      onStep: context.flags.json
        ? undefined
        : (step) => process.stdout.write(`${stepText(redactor.value(step), style)}\n`),
      ...(canPrompt(context) ? prompts(context) : {}),
    }),
  );
  const report = reportRun(result, file, redactor);
  return { ...report, text: () => resultText(report.data, style, (token) => confirmCommand(context, token)) };
}
