import { Command, CommanderError } from 'commander';
import type { BrowserInfo } from '../model/records.ts';
import { Redactor } from '../semantics/redact.ts';
import { asProofError, EXIT, type ExitCode, interruptedError, usageError } from '../util/errors.ts';
import { packageVersion } from '../util/package.ts';
import type { Act, Outcome } from './command.ts';
import { COMMANDS } from './commands.ts';
import { Context } from './context.ts';
import { addGlobalFlags, type GlobalFlags } from './flags.ts';
import { printOutcome } from './print.ts';

function newProgram(): Command {
  const program = new Command('webmcp-proof')
    .description("Prove that a page's WebMCP tools work: for code, for a model, under failure, and next month.")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .helpCommand(false)
    .exitOverride();
  addGlobalFlags(program);
  return program;
}

/** The line without agent-browser's leading `webmcp`, and the command that it names. */
function findCommand(argv: string[]): { line: string[]; name: string | undefined } {
  const [name] = newProgram().parseOptions(argv).operands;
  if (name !== 'webmcp' && name !== 'help') return { line: argv, name };
  // The same word may stand earlier, as the value of a flag.
  const takesValue = (word = ''): boolean => newProgram().options.some((flag) => flag.long === word && flag.required);
  const at = argv.findIndex((word, index) => word === name && !takesValue(argv[index - 1]));
  return findCommand([...argv.toSpliced(at, 1), ...(name === 'help' ? ['--help'] : [])]);
}

async function defineCommands(program: Command, act: Act, name: string | undefined): Promise<void> {
  const known = name !== undefined && Object.values(COMMANDS).some((group) => Object.hasOwn(group, name));
  for (const [heading, group] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const [each, load] of Object.entries(group)) if (!known || each === name) (await load()).define(program, act);
  }
}

function usageProblem(error: CommanderError, name: string | undefined): Outcome {
  if (error.code === 'commander.help') {
    return { data: null, problem: usageError('usage', 'Name a command. See webmcp-proof --help.'), explained: true };
  }
  const sentence = error.message
    .replace(/^error: (.)/, (_, first: string) => first.toUpperCase())
    .replace(/\n\((.*)\)/, '. $1')
    .replace(/(?<![.?])$/, '.');
  const help = ['webmcp-proof', error.code === 'commander.unknownCommand' ? '' : name, '--help'].filter(Boolean);
  return { data: null, problem: usageError('usage', `${sentence}\nSee ${help.join(' ')}.`) };
}

/** Every result under --legacy-api says so, also that of a command that otherwise names no browser. */
async function namingBrowser(outcome: Outcome, browser: BrowserInfo): Promise<Outcome> {
  const { describeBrowser } = await import('../model/calls.ts');
  const { data, text = '' } = outcome;
  return {
    ...outcome,
    data: { ...(data as object), browser },
    text: () => `${(typeof text === 'function' ? text() : text).trimEnd()}\nBrowser: ${describeBrowser(browser)}`,
  };
}

/** Runs one command line and prints its outcome. It never rejects. */
export async function runProgram(argv: string[], signal: AbortSignal): Promise<ExitCode> {
  const program = newProgram().version(packageVersion());
  let redactor: Redactor | undefined;
  let outcome: Outcome = { data: null };
  let name: string | undefined;

  const act: Act =
    (run) =>
    async (...given) => {
      const context = new Context(argv, program.opts<GlobalFlags>(), signal);
      redactor = context.redactor;
      const command = given.at(-1) as Command;
      outcome = await run(context, command.processedArgs as never, command.opts() as never);
      if (context.browser?.legacyApi) outcome = await namingBrowser(outcome, context.browser);
    };

  try {
    const found = findCommand(argv);
    name = found.name;
    await defineCommands(program, act, name);
    await program.parseAsync(found.line, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      if (error.exitCode === 0) return EXIT.ok;
      outcome = usageProblem(error, name);
    } else {
      const problem = signal.aborted ? interruptedError() : asProofError(error);
      outcome = { data: redactor?.value(problem.data), problem };
    }
  }
  if (process.env.WEBMCP_PROOF_RUN_DIR && outcome.problem) {
    const { loadGateNotes } = await import('../features/evidence/index.ts');
    (await loadGateNotes()).writeNote(outcome.problem, redactor ?? new Redactor());
  }
  return printOutcome(outcome, argv.includes('--json'), redactor ?? new Redactor());
}
