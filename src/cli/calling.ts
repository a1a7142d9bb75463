// What the commands that list and call share: a channel to the page, one-shot or in a session.
import type { Command } from 'commander';
import { browserLine, callText, updateText } from '../report/calling.ts';
import { looksLikeUrl } from '../runtime/target.ts';
import { joinSession } from '../session/client.ts';
import { type Channel, type Data, type Operation, type Reply, type RequestOf, unpack } from '../session/protocol.ts';
import { interruptedError, usageError } from '../util/errors.ts';
import { commandLine } from '../util/text.ts';
import type { Outcome } from './command.ts';
import type { Context } from './context.ts';
import { overridesOf, wholeNumber } from './flags.ts';

export interface WaitFlags {
  wait?: number;
}

export function addWaitFlag(command: Command): Command {
  return command.option(
    '--wait <ms>',
    'how long to wait for tools (default: 5000 for one, 2000 for a list)',
    wholeNumber(0),
  );
}

export function sessionName({ flags }: Context): string {
  return flags.session ?? 'default';
}

/** Tells the two optional words of `[url] [tool]` apart. */
export function urlAndTool([first, second]: (string | undefined)[]): { url?: string; tool?: string } {
  const isUrl =
    second !== undefined || (first !== undefined && (looksLikeUrl(first) || /^\.\.?$|\.html?$/.test(first)));
  return isUrl ? { url: first, tool: second } : { tool: first };
}

/** Ctrl-C ends a wait for a session; the session itself goes on. */
export function unlessInterrupted<T>({ signal }: Context, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.addEventListener('abort', () => reject(interruptedError()), { once: true });
    work.then(resolve, reject);
  });
}

async function oneShot(context: Context, url: string): Promise<Channel> {
  if (context.flags.session) {
    const open = commandLine(['webmcp-proof', '--session', context.flags.session, 'open', url]);
    throw usageError('usage', `Give a URL or --session, not both. To use the session, first run: ${open}`);
  }
  const controller = new (await import('../session/page-controller.ts')).PageController({ signal: context.signal });
  const overrides = overridesOf(context.flags);
  const reply = await controller.send({ op: 'open', url, cwd: process.cwd(), overrides, quick: true });
  if (!reply.data) await controller.close();
  unpack(reply);
  return controller;
}

/** Runs `work` on a clean page at `url`, or without one on the session's page. */
export async function withChannel<T>(
  context: Context,
  url: string | undefined,
  work: (channel: Channel) => Promise<T>,
): Promise<T> {
  const channel = url === undefined ? await joinSession(sessionName(context)) : await oneShot(context, url);
  try {
    return await unlessInterrupted(context, work(channel));
  } finally {
    await channel.close();
  }
}

/** Sends one request to a clean page at `url`, or without one to the session's page. */
export function sendRequest<Op extends Operation>(
  context: Context,
  request: RequestOf<Op>,
  url?: string,
): Promise<Reply<Op>> {
  return withChannel(context, url, (channel) => channel.send<Op>(request));
}

/** A reply's text, with catalog changes and the browser under it. */
export function withFooter(text: string, { webmcp, browser }: Partial<Data<'list'>>, { style }: Context): string {
  return [text, webmcp && updateText(webmcp), browserLine(browser, style)].filter(Boolean).join('\n');
}

export function callOutcome(context: Context, reply: Reply<'invoke'>, inSession: boolean): Outcome {
  const { data, problem } = unpack(reply);
  const open = inSession && (data.status === 'pending' || data.status === 'awaiting_user');
  const session = context.flags.session ? ['--session', context.flags.session] : [];
  const next = open ? `  Its result: ${commandLine(['webmcp-proof', ...session, 'result', data.invocationId])}\n` : '';
  const { webmcp, browser } = data;
  return {
    data,
    problem,
    text: () => withFooter(`${callText(data, context.style)}\n${next}`, { webmcp, browser }, context),
  };
}
