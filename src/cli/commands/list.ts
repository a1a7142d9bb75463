import { listingText } from '../../report/calling.ts';
import { unpack } from '../../session/protocol.ts';
import { addWaitFlag, sendRequest, urlAndTool, type WaitFlags, withFooter } from '../calling.ts';
import { type Define, examples } from '../command.ts';

export const define: Define = (program, act) => {
  const command = program
    .command('list')
    .summary("show a page's tools")
    .description("Show a page's tools as an agent sees them, and explain those that no agent can see.")
    .argument('[url]', "a URL or a path; without one, the session's page")
    .argument('[tool]', 'only this tool')
    .option('--frame <id>', 'only the tools of this frame');
  addWaitFlag(command)
    .addHelpText('after', examples('list http://localhost:3000/', 'list ./dist/ search', '--session shop list --json'))
    .action(
      act(async (context, words: (string | undefined)[], flags: WaitFlags & { frame?: string }) => {
        const { url, tool } = urlAndTool(words);
        const request = { op: 'list' as const, tool, frameId: flags.frame, waitMs: flags.wait };
        const { data } = unpack(await sendRequest(context, request, url));
        const text = (): string => listingText(data.url, data.tools, data.diagnostics, context.style);
        return { data, text: () => withFooter(text(), { browser: data.browser }, context) };
      }),
    );
};
