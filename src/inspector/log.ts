import { catalogChange } from '../model/catalog.ts';
import type { CallRecord, Tool } from '../model/records.ts';
import { changeText } from '../report/calling.ts';
import type { Invoke } from '../session/protocol.ts';
import { Signal } from '../util/async.ts';
import { loggedCall } from './logged-call.ts';
import { indexToEvict, isOpen, type Row, type RowContent } from './messages.ts';

/** Catalog changes this close to each other are one row. */
const BURST_MS = 1_000;

/** A row, with the details that are not sent to the UI. */
export interface Entry {
  row: Row;
  /** The page's URL when the row began. */
  url: string;
  call?: CallRecord;
  tool?: Tool;
  /** Another frame offered the same name. */
  ambiguous?: boolean;
  /** Set if the call stopped to wait for a person, with its number of writes by then. */
  waited?: { writes: number };
  /** When the call ended, as an id. */
  endedAt?: number;
  /** A call that was not sent. */
  request?: Invoke;
  /** How many dialogs an action accepted. */
  accepted?: number;
  /** The catalog before this change of it. */
  before?: readonly Tool[];
}

/** What has happened on the page, oldest first. */
export class Log {
  readonly changed: Signal<Row> = new Signal();
  readonly removed: Signal<number> = new Signal();
  #entries: Entry[] = [];
  #clock = 0;

  get entries(): readonly Entry[] {
    return this.#entries;
  }

  get rows(): Row[] {
    return this.#entries.map(({ row }) => row);
  }

  /** Reserving an id early sorts an action before its effects. */
  nextId(): number {
    return ++this.#clock;
  }

  add(content: RowContent, rest: Omit<Entry, 'row'>, id: number = this.nextId()): Entry {
    const entry = { row: { ...content, id, at: Date.now() }, ...rest };
    this.#entries.splice(this.#entries.findLastIndex(({ row }) => row.id < id) + 1, 0, entry);
    const surplus = indexToEvict(this.rows);
    if (surplus !== undefined) this.#entries.splice(surplus, 1);
    this.changed.emit(entry.row);
    return entry;
  }

  /** Typing makes one row for a field, however many keys it takes. */
  addAction(content: Extract<RowContent, { type: 'action' | 'frame' }>, rest: Omit<Entry, 'row'>, id: number): void {
    const last = this.#entries.findLast(({ row }) => row.type !== 'catalog' && row.type !== 'navigation');
    const field = (each?: RowContent): string | undefined =>
      each?.type === 'action' ? ('fill' in each.action ? `fill ${each.action.fill}` : undefined) : each?.type;
    if (last && field(content) && field(content) === field(last.row)) this.#change(last, content);
    else this.add(content, rest, id);
  }

  recordCatalog(before: readonly Tool[], now: readonly Tool[], url: string): void {
    const last = this.#entries.at(-1);
    const burst = last?.before && Date.now() - (last.row.at ?? 0) < BURST_MS ? last : undefined;
    const change = catalogChange(burst?.before ?? before, now);
    const text = change ? changeText(change) : 'the catalog changed, and changed back';
    if (burst) this.#change(burst, { type: 'catalog', text });
    else if (change) this.add({ type: 'catalog', text }, { url, before });
  }

  recordCall(call: CallRecord, tools: readonly Tool[], url: string): Entry {
    const named = tools.filter(({ name }) => name === call.toolName);
    const tool = named.find(({ frameId }) => frameId === call.frameId);
    const known = this.#entries.findLast((entry) => entry.call?.invocationId === call.invocationId);
    // The event for a waiting form can arrive after the one for its end.
    if (known?.endedAt) return known;
    const content = { type: 'call' as const, call: loggedCall(call, (known?.tool ?? tool)?.kind ?? 'script') };
    const entry = known ?? this.add(content, { url, tool, ambiguous: named.length > 1 });
    entry.call = call;
    if (call.status === 'awaiting_user') entry.waited ??= { writes: content.call.writes };
    if (!isOpen(call.status)) entry.endedAt = this.nextId();
    if (known) this.#change(known, content);
    return entry;
  }

  /** Calls that are still open stay, so that they can be canceled. */
  clear(): void {
    this.#entries = this.#entries.filter(({ row }) => row.type === 'call' && isOpen(row.call.status));
  }

  remove(entry: Entry): void {
    this.#entries = this.#entries.filter((other) => other !== entry);
    this.removed.emit(entry.row.id);
  }

  #change(entry: Entry, content: RowContent): void {
    entry.row = { ...content, id: entry.row.id, at: entry.row.at };
    this.changed.emit(entry.row);
  }
}
