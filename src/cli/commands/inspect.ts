import { execFile } from 'node:child_process';
import { envelope } from '../../api/envelope.ts';
import type { SuiteResult } from '../../inspector/messages.ts';
import type { Settings } from '../../runtime/settings.ts';
import { flagWords, siteFlags } from '../../runtime/site-flags.ts';
import { ignore } from '../../util/async.ts';
import { packageFile } from '../../util/package.ts';
import { oneLine } from '../../util/text.ts';
import { sessionName, withChannel } from '../calling.ts';
import { type Define, examples } from '../command.ts';
import type { Context } from '../context.ts';
import { overridesOf, wholeNumber } from '../flags.ts';
import { jsonLine } from '../print.ts';

interface InspectFlags {
  port?: number;
  open: boolean;
}

/** Without a URL it is the session's page, or, if no session is named or open, the config's site. */
async function pageOf(context: Context, { project: { config } }: Settings): Promise<string | undefined> {
  if (context.flags.session || !(config.baseUrl ?? config.servers?.length)) return undefined;
  const session = await (await import('../../session/client.ts')).findSession(sessionName(context));
  await session?.close();
  return session ? undefined : '';
}

/** The same command that the user will run later, with this one's browser and log-in flags. */
function runSuite({ flags, signal }: Context, file: string, base: string | undefined): Promise<SuiteResult> {
  const line = [
    packageFile('dist/cli.js'),
    'test',
    file,
    ...flagWords({ url: base }),
    ...siteFlags(overridesOf(flags)),
  ];
  const env = { ...process.env, NO_COLOR: '1', FORCE_COLOR: undefined };
  return new Promise((resolve) =>
    execFile(process.execPath, line, { env, signal }, (error, stdout, stderr) =>
      resolve({ passed: !error, text: `${stdout}${error ? stderr : ''}`.trim() || (error?.message ?? '') }),
    ),
  );
}

function announce(context: Context, url: string, page: string): void {
  const { flags, style, redactor } = context;
  if (flags.json) process.stdout.write(jsonLine(envelope({ url, page }, undefined, redactor)));
  else {
    const hint = style.dim('Whoever has this address can drive the page. Ctrl-C ends it.');
    process.stdout.write(`${style.green('✓')} Inspecting ${oneLine(page)}\n\n  ${style.cyan(url)}\n\n${hint}\n`);
  }
}

export const define: Define = (program, act) => {
  program
    .command('inspect')
    .summary('try tools in a web page, and save calls as a test')
    .description(
      "Serve a local page that shows a site's tools, runs them, logs what they do, and saves calls as a test or a " +
        'routine. It runs until Ctrl-C. With --json, it prints its address as soon as it listens.',
    )
    .argument('[url]', "a URL or a path; without one, the session's page, or else the config's site")
    .option('--port <number>', 'the port on 127.0.0.1 (default: a free one)', wholeNumber(0, 65_535))
    .option('--no-open', 'do not open it in your browser')
    .addHelpText('after', examples('inspect http://localhost:3000/', '--session shop inspect --no-open'))
    .action(
      act(async (context, [written]: [string | undefined], flags: InspectFlags) => {
        const settings = await context.settings();
        const url = written ?? (await pageOf(context, settings));
        const session = url === undefined ? sessionName(context) : undefined;
        let close: (() => void) | undefined;
        const reason = await withChannel(context, url, async (channel) => {
          const { Inspector } = await import('../../inspector/inspector.ts');
          const inspector = new Inspector(channel, {
            settings,
            session,
            flags: flagWords({ config: context.flags.config, storageState: context.flags.storageState }),
            runSuite: (...given) => runSuite(context, ...given),
          });
          const page = await inspector.start();
          const { listen } = await import('../../inspector/server.ts');
          const server = await listen(flags.port ?? 0, (socket) => inspector.serve(socket));
          close = server.close;
          announce(context, server.url, page);
          if (flags.open && process.stdout.isTTY && !context.flags.json && !process.env.CI) {
            // The address is printed, so a machine without a browser loses nothing.
            import('open')
              .then(({ default: open }) => open(server.url))
              .then((child) => child.on('error', ignore), ignore);
          }
          return inspector.ended.promise;
        })
          .catch((error: unknown) => {
            // Ctrl-C is the usual way to end it.
            if (!context.signal.aborted || !close) throw error;
          })
          .finally(() => close?.());
        if (reason) context.progress(reason);
        return { data: null, streamed: true };
      }),
    );
};
