import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { canSelect, isOpen, type LoggedCall, type PageState, type Row } from '../../inspector/messages.ts';
import type { SaveRequest } from '../../inspector/requests.ts';
import { plural, printable } from '../../util/text.ts';
import { Search } from '../report/parts.tsx';
import { sendOrReport, startedAfter, useStore } from './connection.ts';
import { Checkbox } from './parts.tsx';
import { LogRow, titleOf } from './row.tsx';
import { SaveDialog } from './save.tsx';
import { labelOf, STATUSES } from './status.tsx';

const KINDS = { script: 'script tools', form: 'form tools', catalog: 'catalog changes', page: 'input and navigation' };
const STATUS_WORDS = Object.fromEntries(Object.entries(STATUSES).map(([status, { word }]) => [status, word]));
/** More rows than this are drawn only on request. */
const PAGE = 200;

const kindOf = (row: Row): string =>
  row.type === 'call' ? row.call.kind : row.type === 'catalog' ? 'catalog' : 'page';

/** A completed call that is labeled `refused` or `failed` is found under both. */
const hasStatus = (call: LoggedCall, status: string): boolean =>
  call.status === status || labelOf(call).word === status;

function Filter(props: {
  noun: string;
  options: Record<string, string>;
  value: string;
  onChange(value: string): void;
}): VNode {
  return (
    <select
      aria-label={`Filter by ${props.noun}`}
      class={props.value ? '' : 'unset'}
      value={props.value}
      onChange={(event) => props.onChange(event.currentTarget.value)}
    >
      <option value="">any {props.noun}</option>
      {Object.entries(props.options).map(([value, word]) => (
        <option key={value} value={value}>
          {word}
        </option>
      ))}
    </select>
  );
}

export function Log({ page, rows, onEdit }: { page: PageState; rows: Row[]; onEdit(call: LoggedCall): void }): VNode {
  const [filter, setFilter] = useState({ name: '', status: '', kind: '' });
  const [opened, setOpened] = useState<Record<number, boolean>>({});
  const [ids, setIds] = useState<number[]>([]);
  const [limit, setLimit] = useState(PAGE);
  const [saving, setSaving] = useState<SaveRequest['as']>();

  const calls = rows.filter((row) => row.type === 'call');
  const latest = calls.at(-1);
  // A call that the user has just started is shown whatever the filter, or they would start it again.
  const after = useStore(startedAfter);
  const started = after && calls.find(({ id }) => id > after.id);
  useEffect(() => {
    if (started) document.getElementById(`row-${started.id}`)?.scrollIntoView({ block: 'nearest' });
  }, [started]);
  useEffect(() => startedAfter.set(undefined), [filter]);
  const fits = (row: Row): boolean =>
    titleOf(row).toLowerCase().includes(filter.name.trim().toLowerCase()) &&
    (!filter.status || (row.type === 'call' && hasStatus(row.call, filter.status))) &&
    (!filter.kind || kindOf(row) === filter.kind);
  const shown = rows.filter((row) => row === started || fits(row));
  const selected = rows.filter(({ id }) => ids.includes(id));
  const selectable = shown.filter(canSelect).map(({ id }) => id);
  const select = (some: number[], on: boolean): void =>
    setIds((all) => [...all.filter((id) => !some.includes(id)), ...(on ? some : [])]);
  const canSave = selected.some(({ type }) => type === 'call');

  return (
    <section class="calls" aria-label="Log">
      <div class="pane-head">
        <h2>Log</h2>
        <span class="muted grow">{plural(calls.length, 'call')}</span>
        <button type="button" class="quiet" onClick={() => sendOrReport({ op: 'clear' })}>
          Clear
        </button>
      </div>
      <div class="filters">
        <Search
          label="Filter by name"
          placeholder="Name"
          value={filter.name}
          onChange={(name) => setFilter({ ...filter, name })}
        />
        <Filter
          noun="status"
          options={STATUS_WORDS}
          value={filter.status}
          onChange={(status) => setFilter({ ...filter, status })}
        />
        <Filter noun="kind" options={KINDS} value={filter.kind} onChange={(kind) => setFilter({ ...filter, kind })} />
      </div>
      <div class="scroll">
        <ol>
          {shown
            .slice(-limit)
            .toReversed()
            .map((row) => (
              <LogRow
                key={row.id}
                {...{ row, onEdit }}
                open={opened[row.id] ?? (row === latest || (row.type === 'call' && isOpen(row.call.status)))}
                selected={ids.includes(row.id)}
                onOpen={(open) => setOpened({ ...opened, [row.id]: open })}
                onSelect={(on) => select([row.id], on)}
              />
            ))}
        </ol>
        {shown.length > limit && (
          <button type="button" class="quiet more" onClick={() => setLimit(limit + PAGE)}>
            Show older rows
          </button>
        )}
        {calls.length > 0 && !shown.length && <p class="empty">No rows match the filters.</p>}
        {!calls.length && (
          <p class="empty">
            <b>No calls yet</b>
            Run a tool to see what it answers and what it does. Then select calls here, and save them as a test.
          </p>
        )}
      </div>
      <p class="unseen" role="status">
        {latest && printable(`${latest.call.toolName} ${labelOf(latest.call).word}`)}
      </p>
      <div class="pane-foot">
        <Checkbox
          checked={selectable.length > 0 && selectable.every((id) => ids.includes(id))}
          onChange={(on) => select(on ? selectable : ids, on)}
        >
          Select all
        </Checkbox>
        <span class="muted grow clip">{selected.length > 0 && `${selected.length} selected`}</span>
        <button type="button" class="button" disabled={!canSave} onClick={() => setSaving('routine')}>
          Save as routine
        </button>
        <button type="button" class="primary" disabled={!canSave} onClick={() => setSaving('test')}>
          Save as test
        </button>
      </div>
      {saving && <SaveDialog as={saving} {...{ page, rows, selected }} onClose={() => setSaving(undefined)} />}
    </section>
  );
}
