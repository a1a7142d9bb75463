import {
  choiceText,
  confirmationText,
  optionText,
  readRoutine,
  runRoutineWith,
  stepText,
} from '../../../features/routine/index.ts';
import type { RoutineResult, RunRequest } from '../../../model/routine-run.ts';
import { parseOriginMap } from '../../../runtime/origins.ts';
import { REDACTED } from '../../../semantics/redact.ts';
import { EXIT, type ExitCode, ProofError } from '../../../util/errors.ts';
import { displayPath } from '../../../util/files.ts';
import { commandLine, listOf, oneLine, truncate } from '../../../util/text.ts';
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

const EXITS: Record<RoutineResult['status'], ExitCode> = {
  completed: EXIT.ok,
  blocked: EXIT.failed,
  failed: EXIT.failed,
  busy: EXIT.environment,
  needs_confirmation: EXIT.person,
  needs_choice: EXIT.person,
  wrong_account: EXIT.person,
  declined: EXIT.person,
  awaiting_user: EXIT.person,
  outcome_unknown: EXIT.person,
};

function prompts(context: Context): Pick<RunRequest, 'confirm' | 'choose'> {
  const { redactor, style } = context;
  return {
    confirm(confirmation) {
      process.stdout.write(`\n${confirmationText(redactor.value(confirmation), style)}\n`);
      return askYes(oneLine(`Go on with ${confirmation.shows.tool}?`), context);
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

/** The same command line with a new token, and without what has had its effect. */
function agreeing({ argv, redactor }: Context, token: string): string {
  const isSpent = (word = ''): boolean => /^--(confirm|outcome)$/.test(word);
  const kept = argv.filter(
    (word, at) => !isSpent(word) && !isSpent(argv[at - 1]) && !/^--(confirm=|outcome=|restart$)/.test(word),
  );
  const line = commandLine(['webmcp-proof', ...kept.map((word) => redactor.text(word)), '--confirm', token]);
  return oneLine(line) + (line.includes(REDACTED) ? `\n  Put the secrets back in place of ${REDACTED}.` : '');
}

/** The token is the one secret that its reader needs. */
function redacted(result: RoutineResult, { redactor }: Context): RoutineResult {
  if (result.status !== 'needs_confirmation') return redactor.value(result);
  const { token, ...confirmation } = result.confirmation;
  const rest = redactor.value({ ...result, confirmation });
  return { ...rest, confirmation: { token, ...rest.confirmation } };
}

function resultText(result: RoutineResult, context: Context): string {
  const { style } = context;
  const parts = result.held.length ? [style.dim(oneLine(`Held back in the browser: ${listOf(result.held, 5)}`))] : [];
  if (result.status === 'completed') parts.push(`${style.green('✓')} ${result.message}`);
  if (result.status === 'needs_choice') parts.push(choiceText(result.choice, style));
  if (result.status === 'needs_confirmation') {
    const { token, expiresAt } = result.confirmation;
    const until = new Date(expiresAt).toTimeString().slice(0, 5);
    parts.push(
      confirmationText(result.confirmation, style),
      `To agree, run this before ${until}:\n  ${agreeing(context, token)}`,
    );
  }
  return parts.length ? `\n${parts.join('\n\n')}` : '';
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
  const message = result.message.replace('routine review FILE', () =>
    commandLine(['routine', 'review', displayPath(file)]),
  );
  const data = redacted({ ...result, message }, context);
  const code = result.status === 'blocked' ? result.reason : result.status;
  return {
    data,
    problem: EXITS[result.status] ? new ProofError(code, data.message, EXITS[result.status]) : undefined,
    text: () => resultText(data, context),
  };
}
