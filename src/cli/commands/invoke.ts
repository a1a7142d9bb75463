import { usageError } from '../../util/errors.ts';
import { addWaitFlag, callOutcome, sendRequest, urlAndTool, type WaitFlags } from '../calling.ts';
import { type Define, examples } from '../command.ts';
import { readObjectArgument } from '../json-argument.ts';

interface InvokeFlags extends WaitFlags {
  params?: string;
  frame?: string;
  detach?: boolean;
  validate: boolean;
}

export const define: Define = (program, act) => {
  const command = program
    .command('invoke')
    .summary('call one tool')
    .description('Call one tool, and show what it answered and what it did.')
    .usage('[options] [url] <tool>')
    .argument('[url]', "a URL or a path; without one, the session's page")
    .argument('[tool]', "the tool's name")
    .option('--params <json>', 'the input: a JSON object, @FILE, or - for standard input')
    .option('--frame <id>', 'the frame, where several offer this name')
    .option('--detach', 'start the call and return its id (in a session)')
    .option('--no-validate', "send input that breaks the tool's schema");
  addWaitFlag(command)
    .addHelpText(
      'after',
      examples(
        `invoke http://localhost:3000/ search --params '{"topic": "design"}'`,
        '--session shop invoke book --params @seat.json',
      ),
    )
    .action(
      act(async (context, words: (string | undefined)[], flags: InvokeFlags) => {
        const { url, tool } = urlAndTool(words);
        if (!tool)
          throw usageError('usage', `Name the tool to call. See them with: webmcp-proof list ${url ?? ''}`.trim());
        if (/^\s*\{/.test(tool))
          throw usageError('usage', `"${tool}" is not a tool name. Pass the input with --params.`);
        if (url && flags.detach) {
          throw usageError(
            'usage',
            '--detach needs a session, since this browser would close under the call. Run open first.',
          );
        }
        const input = flags.params === undefined ? {} : await readObjectArgument('--params', flags.params);
        const { frame: frameId, wait: waitMs, detach, validate } = flags;
        const request = {
          op: 'invoke' as const,
          tool,
          input,
          frameId,
          waitMs,
          detach,
          validate,
          drain: url !== undefined,
        };
        const reply = await sendRequest(context, { ...request, timeoutMs: context.flags.timeout }, url);
        return callOutcome(context, reply, url === undefined);
      }),
    );
};
