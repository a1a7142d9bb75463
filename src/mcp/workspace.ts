import colors from 'picocolors';
import type { CheckOptions } from '../api/check.ts';
import type { RunOutcome } from '../api/run.ts';
import type { TestOptions } from '../api/test.ts';
import { callText, listingText, updateText } from '../report/calling.ts';
import type { Overrides } from '../runtime/settings.ts';
import { PageController } from '../session/page-controller.ts';
import { type Invoke, unpack } from '../session/protocol.ts';
import { asProofError, usageError } from '../util/errors.ts';
import { oneLine } from '../util/text.ts';
import { afterCall, afterCheck, afterTests } from './next-steps.ts';
import type { Answer } from './result.ts';

const style = colors.createColors(false);

/** The operations of the server, and the one page that it keeps open between them. */
export class Workspace {
  readonly #overrides: Overrides;
  #page: PageController | undefined;

  constructor(overrides: Overrides) {
    this.#overrides = { ...overrides, guardWrites: true };
  }

  /** Starts anew each time: the write policy follows the URL, and the config and its servers may have been edited. */
  async open(url: string | undefined): Promise<Answer> {
    await this.close();
    const page = new PageController({ isSession: true });
    this.#page = page;
    const reply = await page.send({ op: 'open', url, cwd: process.cwd(), overrides: this.#overrides });
    if (!reply.data) await this.close();
    const { data } = unpack(reply);
    const status = (data.status ?? 0) >= 400 ? `HTTP ${data.status} ` : '';
    const tools = updateText(data.webmcp ?? { toolCount: 0, tools: [] });
    return {
      data,
      text: `${oneLine(`${status}${data.title} ${data.url}`).trim()}\n${tools}`,
      next: data.webmcp?.toolCount ? 'Call list_tools for the schemas, or call_tool.' : 'Call list_tools to see why.',
    };
  }

  async list(tool: string | undefined): Promise<Answer> {
    const { data } = unpack(await this.#openPage().send({ op: 'list', tool }));
    return {
      data,
      text: listingText(data.url, data.tools, data.diagnostics, style),
      next: 'Call call_tool to try one, or check to audit them all.',
    };
  }

  async call(request: Invoke): Promise<Answer> {
    const { data, problem } = unpack(await this.#openPage().send({ op: 'invoke', ...request }));
    const text = [callText(data, style), data.webmcp && updateText(data.webmcp)].filter(Boolean).join('\n');
    return { data, problem, text, next: afterCall(data) };
  }

  async check(url: string | undefined, options: CheckOptions): Promise<Answer> {
    const { check } = await import('../api/check.ts');
    const urls = url === undefined ? [] : [url];
    const outcome = await this.#run(() => check(urls, { ...this.#overrides, ...options, style }));
    return { ...outcome, next: afterCheck(outcome.problem) };
  }

  async test(files: string[], options: TestOptions): Promise<Answer> {
    const { runSuites } = await import('../api/test.ts');
    const outcome = await this.#run(() => runSuites(files, { ...this.#overrides, ...options, style }));
    return { ...outcome, next: afterTests(outcome.problem, options.mutate ?? false) };
  }

  async close(): Promise<Answer> {
    const page = this.#page;
    this.#page = undefined;
    await page?.close();
    return { data: { closed: Boolean(page) }, next: 'Call open_page to open another page.' };
  }

  #openPage(): PageController {
    if (this.#page) return this.#page;
    throw usageError('session_not_found', 'No page is open. Call open_page first.');
  }

  /** A run starts the config's servers for itself, so the open page gives way where they have fixed ports. */
  async #run(work: () => Promise<RunOutcome>): Promise<RunOutcome> {
    const first = work();
    const problem = await first.then((outcome) => outcome.problem, asProofError);
    if (problem?.code !== 'port_in_use' || !this.#page) return first;
    await this.close();
    const outcome = await work();
    return { ...outcome, text: `The open page was closed, to free its server's port.\n\n${outcome.text}` };
  }
}
