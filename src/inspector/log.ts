import { catalogChange } from '../model/catalog.ts';
import type { CallRecord, Tool } from '../model/records.ts';
import { changeText } from '../report/calling.ts';
import type { Invoke } from '../session/protocol.ts';
import { Signal } from '../util/async.ts';
import { type Happening, isOpen, type Row, surplusOf } from './messages.ts';
import { shownCall } from './shown.ts';

/** Catalog changes this close to each other are one row. */
const BURST_MS = 1_000;

/** A row, and what the inspector's page is not told of it. */
export interface Entry {
  row: Row;
  /** The page's, as it began. */
  url: string;
  call?: CallRecord;
  tool?: Tool;
  /** Another frame offered the same name. */
  ambiguous?: boolean;
  /** Set if the call stopped to wait for a person, with how often it had written by then. */
  waited?: { writes: number };
  /** When the call ended, on the clock of ids. */
  endedAt?: number;
  /** A call that was not sent. */
  request?: Invoke;
  /** How many dialogs a deed accepted. */
  accepted?: number;
  /** The catalog before this change of it. */
  before?: readonly Tool[];
}

/** What has happened on the page, oldest first. */
export class Log {
  readonly changed: Signal<Row> = new Signal();
  #entries: Entry[] = [];
  #clock = 0;

  get entries(): readonly Entry[] {
    return this.#entries;
  }

  /** An id that is taken early keeps a deed ahead of what it causes. */
  nextId(): number {
    return ++this.#clock;
  }

  add(happening: Happening, rest: Omit<Entry, 'row'>, id: number = this.nextId()): Entry {
    const entry = { row: { ...happening, id, at: Date.now() }, ...rest };
    this.#entries.splice(this.#entries.findLastIndex(({ row }) => row.id < id) + 1, 0, entry);
    const surplus = surplusOf(this.#entries.map(({ row }) => row));
    if (surplus !== undefined) this.#entries.splice(surplus, 1);
    this.changed.emit(entry.row);
    return entry;
  }

  /** Typing makes one row for a field, however many keys it takes. */
  addDeed(happening: Extract<Happening, { type: 'deed' | 'frame' }>, rest: Omit<Entry, 'row'>, id: number): void {
    const last = this.#entries.findLast(({ row }) => row.type !== 'catalog' && row.type !== 'navigation');
    const field = (each?: Happening): string | undefined =>
      each?.type === 'deed' ? ('fill' in each.deed ? `fill ${each.deed.fill}` : undefined) : each?.type;
    if (last && field(happening) && field(happening) === field(last.row)) this.#change(last, happening);
    else this.add(happening, rest, id);
  }

  noteCatalog(before: readonly Tool[], now: readonly Tool[], url: string): void {
    const last = this.#entries.at(-1);
    const burst = last?.before && Date.now() - (last.row.at ?? 0) < BURST_MS ? last : undefined;
    const change = catalogChange(burst?.before ?? before, now);
    const text = change ? changeText(change) : 'the catalog changed, and changed back';
    if (burst) this.#change(burst, { type: 'catalog', text });
    else if (change) this.add({ type: 'catalog', text }, { url, before });
  }

  noteCall(call: CallRecord, tools: readonly Tool[], url: string): Entry {
    const named = tools.filter(({ name }) => name === call.toolName);
    const tool = named.find(({ frameId }) => frameId === call.frameId);
    const known = this.#entries.findLast((entry) => entry.call?.invocationId === call.invocationId);
    // News of a waiting form can be overtaken by its end.
    if (known?.endedAt) return known;
    const happening = { type: 'call' as const, call: shownCall(call, (known?.tool ?? tool)?.kind ?? 'script') };
    const entry = known ?? this.add(happening, { url, tool, ambiguous: named.length > 1 });
    entry.call = call;
    if (call.status === 'awaiting_user') entry.waited ??= { writes: happening.call.writes };
    if (!isOpen(call.status)) entry.endedAt = this.nextId();
    if (known) this.#change(known, happening);
    return entry;
  }

  /** Calls that are still open stay, so that they can be canceled. */
  clear(): void {
    this.#entries = this.#entries.filter(({ call }) => call && isOpen(call.status));
  }

  #change(entry: Entry, happening: Happening): void {
    entry.row = { ...happening, id: entry.row.id, at: entry.row.at };
    this.changed.emit(entry.row);
  }
}
