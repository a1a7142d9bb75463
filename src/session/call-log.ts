import type { Call } from '../browser/types.ts';
import type { Tool } from '../model/records.ts';
import { checkError } from '../util/errors.ts';
import { LIMITS } from '../util/limits.ts';
import { show } from '../util/text.ts';
import type { History } from './protocol.ts';

interface Entry {
  call: Call;
  tool: Tool;
  url: string;
  /** Made since the last `open`. */
  current: boolean;
}

/** The latest calls of a session, for `result`, `cancel` and routines. */
export class CallLog {
  total = 0;
  readonly #entries = new Map<string, Entry>();

  add(call: Call, tool: Tool, url: string): void {
    this.total++;
    this.#entries.set(call.id, { call, tool, url, current: true });
    if (this.#entries.size <= LIMITS.sessionCalls) return;
    for (const [id, entry] of this.#entries) {
      if (['pending', 'awaiting_user'].includes(entry.call.record().status)) continue;
      this.#entries.delete(id);
      break;
    }
  }

  find(id: string): Call {
    const entry = this.#entries.get(id);
    if (entry) return entry.call;
    throw checkError(
      'webmcp_invocation_not_found',
      `Unknown invocation id ${show(id, 80)}. Use the invocationId that "invoke --detach" printed in this session.`,
    );
  }

  startNewHistory(): void {
    for (const entry of this.#entries.values()) entry.current = false;
  }

  history(): History['calls'] {
    return [...this.#entries.values()].flatMap(({ call, tool, url, current }) =>
      current ? { call: call.record(), tool, url } : [],
    );
  }
}
