import { describeEffect, writesOf } from '../../model/calls.ts';
import { changeText, statusLine } from '../../report/calling.ts';
import { type ChannelEvent, unpack } from '../../session/protocol.ts';
import { deferred } from '../../util/async.ts';
import { environmentError } from '../../util/errors.ts';
import type { Style } from '../../util/style.ts';
import { oneLine, show } from '../../util/text.ts';
import { withChannel } from '../calling.ts';
import { type Define, examples } from '../command.ts';
import { jsonLine } from '../print.ts';

function eventText(event: ChannelEvent, style: Style): string {
  if (event.type === 'catalog') return `catalog ${changeText(event.change)}`;
  if (event.type === 'navigation') return `navigated to ${oneLine(event.url)}`;
  if (event.type !== 'call') return event.type === 'closed' ? event.reason : '';
  const { call } = event;
  if (call.status === 'pending') return `${statusLine(call, style)} ${oneLine(show(call.input))}`;
  const writes = writesOf(call.effects).map((write) => `\n           ${style.yellow(oneLine(describeEffect(write)))}`);
  return `${statusLine(call, style)} ${oneLine(call.error ?? show(call.value))}${writes.slice(0, 10).join('')}`;
}

export const define: Define = (program, act) => {
  program
    .command('watch')
    .summary('stream catalog changes and calls')
    .description(
      'Stream catalog changes and calls until Ctrl-C or the session closes. With --json, one JSON line each.',
    )
    .argument('[url]', "a URL or a path; without one, the session's page")
    .addHelpText('after', examples('watch http://localhost:3000/ --headed', '--session shop watch --json'))
    .action(
      act(async (context, [url]: [string | undefined]) => {
        const { flags, style, signal } = context;
        const closed = deferred<string>();
        let begun = false;
        let over = false;
        const print = (event: ChannelEvent): void => {
          if (over || signal.aborted) return;
          begun = true;
          const at = new Date();
          const clock = style.dim(at.toTimeString().slice(0, 8));
          process.stdout.write(flags.json ? jsonLine({ at, ...event }) : `${clock} ${eventText(event, style)}\n`);
          over = event.type === 'closed';
          if (event.type === 'closed') closed.resolve(event.reason);
        };
        const reason = await withChannel(context, url, async (channel) => {
          // It fails here if the browser has no WebMCP, rather than watching in vain.
          unpack(await channel.send({ op: 'list', waitMs: 0 }));
          await channel.watch(print);
          return closed.promise;
        }).catch((error: unknown) => {
          // Ctrl-C is the usual way to end a watch.
          if (!signal.aborted || !begun) throw error;
        });
        const crashed = reason && /crashed/.test(reason);
        return { data: null, streamed: true, problem: crashed ? environmentError('page_crashed', reason) : undefined };
      }),
    );
};
