import { InvalidArgumentError, Option } from 'commander';
import type { ToolPath } from '../../features/routine/index.ts';
import { type Define, examples } from '../command.ts';
import { MAP_FLAG, wholeNumber } from '../flags.ts';
import type { ReviewFlags } from './routine/review.ts';
import type { RunFlags } from './routine/run.ts';
import type { SaveFlags } from './routine/save.ts';

function toolPath(text: string): ToolPath {
  const [, tool, path = ''] = /^([^:]+)(?::(.*))?$/s.exec(text) ?? [];
  if (tool) return { tool, path };
  throw new InvalidArgumentError('Write it as TOOL:PATH, like whoami:id.');
}

function toolPaths(text: string, earlier: ToolPath[] = []): ToolPath[] {
  if (!/:./.test(text)) throw new InvalidArgumentError('Write it as TOOL:PATH, like book_seat:requestId.');
  return [...earlier, toolPath(text)];
}

/** Collects `NAME=VALUE`, once for each name. */
function pairs(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError(`${name} is given twice.`);
  return { ...earlier, [name]: value };
}

const URL_FLAG = ['--url <url>', 'the site, and with a path the start page too'] as const;

export const define: Define = (program, act) => {
  const routine = program
    .command('routine')
    .summary('save a sequence of tool calls, and repeat it safely')
    .description('Save a sequence of tool calls, and repeat it only while the tools are unchanged.')
    .addHelpText(
      'after',
      examples(
        'routine save book.routine.yaml --input topic=testing',
        'routine run book.routine.yaml --input topic=security',
      ),
    );
  routine
    .command('save')
    .description("draft a routine from a session's calls, or from an eval trial that passed")
    .argument('<file>', 'the routine, as YAML or JSON')
    .option('--input <name=value>', 'a recorded value that becomes an input; repeatable', pairs)
    .option('--account <tool:path>', 'the tool and field that tell who is signed in', toolPath)
    .option('--key <tool:path>', 'the argument that is an idempotency key; repeatable', toolPaths)
    .option('--status-tool <tool>', 'the tool that tells, by its key, how a write ended')
    .option('--show <tool:path>', 'show only this fact before a write; repeatable', toolPaths)
    .option('--from <run-file>', "an eval's run file to take a trial from, instead of the session")
    .option('--case <name>', 'with --from: the case')
    .option('--trial <n>', 'with --from: the trial (default: the first that passed)', wholeNumber(1))
    .option('--url <url>', 'with --from: the start page (default: that of the eval)')
    .addHelpText(
      'after',
      examples(
        'routine save book.routine.yaml --session shop --input topic=testing --account whoami:id --key book_seat:requestId',
        'routine save book.routine.yaml --from .webmcp-proof/runs/RUN.jsonl --case "books a seat"',
      ),
    )
    .action(
      act(async (context, [file]: [string], flags: SaveFlags) =>
        (await import('./routine/save.ts')).save(context, file, flags),
      ),
    );
  routine
    .command('review')
    .description('describe what a routine asks for, fetches and writes')
    .argument('<file>', 'the routine')
    .option('--accept', 'accept the changes of tools that stopped the last run, or that the start page shows now')
    .option(...URL_FLAG)
    .option(...MAP_FLAG)
    .option('--input <name=value>', "an input that the start page's URL needs; repeatable", pairs)
    .addHelpText('after', examples('routine review book.routine.yaml', 'routine review book.routine.yaml --accept'))
    .action(
      act(async (context, [file]: [string], flags: ReviewFlags) =>
        (await import('./routine/review.ts')).review(context, file, flags),
      ),
    );
  routine
    .command('run')
    .description('run a routine; it asks before each write, and stops when the site has changed')
    .argument('<file>', 'the routine')
    .option('--input <name=value>', 'an input; repeatable', pairs)
    .option('--confirm <token>', 'confirm the one write that this token was given for')
    .option('--choose <name=id>', 'the element to take where several qualify; repeatable', pairs)
    .option(...URL_FLAG)
    .option(...MAP_FLAG)
    .addOption(
      new Option('--outcome <what>', 'what you found of a write whose outcome is unknown')
        .choices(['written', 'not-written'])
        .conflicts('restart'),
    )
    .option('--restart', 'give up an unfinished run with these inputs, and ask for each write again')
    .addHelpText(
      'after',
      examples(
        'routine run book.routine.yaml --input topic=security',
        'routine run book.routine.yaml --input topic=security --confirm TOKEN',
      ),
    )
    .action(
      act(async (context, [file]: [string], flags: RunFlags) =>
        (await import('./routine/run.ts')).run(context, file, flags),
      ),
    );
};
