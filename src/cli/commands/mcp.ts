import { type Define, examples } from '../command.ts';
import { overridesOf } from '../flags.ts';

export const define: Define = (program, act) => {
  program
    .command('mcp')
    .summary('serve check, test and calls to a coding agent')
    .description(
      'Run an MCP server on stdio. Writes to hosts other than loopback are blocked, unless you pass --allow-writes.',
    )
    .addHelpText('after', examples('mcp', 'mcp --config site/webmcp-proof.config.yaml --storage-state user.json'))
    .action(
      act(async (context) => {
        const { serveMcp } = await import('../../mcp/server.ts');
        if (process.stdin.isTTY) context.progress('Waiting for an MCP client on standard input. Ctrl-C ends it.');
        await serveMcp(overridesOf(context.flags), context.signal);
        return { data: null, streamed: true };
      }),
    );
};
