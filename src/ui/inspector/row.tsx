// One row of the log.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { canSelect, isOpen, type LoggedCall, type Row, wasSent } from '../../inspector/messages.ts';
import { duration, oneLine, plural, printable, show } from '../../util/text.ts';
import { Effects } from '../report/call.tsx';
import { Field, Icon, Value } from '../report/parts.tsx';
import { sendOrReport, startCall } from './connection.ts';
import { arrowKeys, escapeInvisible, Glyph, visible } from './parts.tsx';
import { CallMark, labelOf } from './status.tsx';

const GLYPHS = { action: 'pointer', frame: 'pointer', navigation: 'arrow', catalog: 'catalog' } as const;
const onArrow = arrowKeys('.row-head');

/** A call's name, or any other row in words. */
export function titleOf(row: Row): string {
  if (row.type === 'call') return row.call.toolName;
  if (row.type === 'frame') return 'input in a frame, which no test can repeat';
  if (row.type === 'navigation') return `navigated to ${row.url}`;
  if (row.type === 'catalog') return row.text;
  const { action } = row;
  if ('fill' in action)
    return `fill ${action.fill} with ${action.value === undefined ? 'a secret' : show(action.value, 60)}`;
  if ('press' in action) return `press ${action.press}${action.on ? ` on ${action.on}` : ''}`;
  return 'click' in action ? `click ${action.click}` : 'goto' in action ? `go to ${action.goto}` : 'reload';
}

function Details({ id, call, onEdit }: { id: number; call: LoggedCall; onEdit(call: LoggedCall): void }): VNode {
  const { status, input, value, error, schemaErrors, notes, effects } = call;
  const sent = wasSent(status);
  const [busy, setBusy] = useState(false);
  // A double click must not write twice.
  const act = async ({ detail: clicks }: MouseEvent): Promise<void> => {
    if (busy || clicks > 1) return;
    setBusy(true);
    await (isOpen(status) ? sendOrReport({ op: 'cancel', row: id }) : startCall({ op: 'again', row: id }));
    setBusy(false);
  };
  return (
    <div class="row-body stack">
      <dl class="record">
        <Field name="Input">
          <Value value={visible(input)} />
        </Field>
        {value !== undefined && (
          <Field name="Output">
            <Value value={visible(value)} />
          </Field>
        )}
        {error && <Field name="Error">{<p class="problem">{printable(error)}</p>}</Field>}
        {schemaErrors.length > 0 && (
          <Field name="Schema">{<p class="problem">{printable(schemaErrors.join('\n'))}</p>}</Field>
        )}
        {sent && status !== 'pending' && (
          <Effects
            effects={effects.map((effect) => ({
              ...effect,
              text: printable(effect.text),
              body: effect.body && printable(effect.body),
            }))}
          />
        )}
      </dl>
      {notes.map((note) => (
        <p key={note} class="note error">
          {printable(note)}
        </p>
      ))}
      <div class="actions">
        <button type="button" class="button" aria-disabled={busy} onClick={act}>
          {isOpen(status) ? 'Cancel' : !sent && schemaErrors.length ? 'Send it anyway' : 'Run again'}
        </button>
        <button type="button" class="button" onClick={() => onEdit(call)}>
          Edit input
        </button>
      </div>
    </div>
  );
}

interface Props {
  row: Row;
  open: boolean;
  selected: boolean;
  onOpen(open: boolean): void;
  onSelect(selected: boolean): void;
  onEdit(call: LoggedCall): void;
}

export function LogRow({ row, open, selected, onOpen, onSelect, onEdit }: Props): VNode {
  const title = escapeInvisible(oneLine(titleOf(row)));
  const clock = row.at ? new Date(row.at).toTimeString().slice(0, 8) : 'earlier';
  const box = canSelect(row) ? (
    <input
      type="checkbox"
      aria-label={`Select ${title}`}
      checked={selected}
      onChange={(event) => onSelect(event.currentTarget.checked)}
    />
  ) : (
    <span />
  );
  if (row.type !== 'call') {
    return (
      <li class={`row event ${selected ? 'selected' : ''}`}>
        {box}
        <div class="row-line">
          <Glyph name={GLYPHS[row.type]} />
          <span class="grow clip" title={title}>
            {title}
          </span>
          <span class="time">{clock}</span>
        </div>
      </li>
    );
  }
  const { call } = row;
  const { word, tone } = labelOf(call);
  const onKeyDown = (event: KeyboardEvent): void =>
    event.key === 'x' && canSelect(row) ? onSelect(!selected) : onArrow(event);
  const timed = !isOpen(call.status) && wasSent(call.status);
  return (
    <li id={`row-${row.id}`} class={`row ${selected ? 'selected' : ''}`}>
      {box}
      <button
        type="button"
        class="row-line row-head"
        aria-expanded={open}
        title={clock}
        onClick={() => onOpen(!open)}
        onKeyDown={onKeyDown}
      >
        <CallMark call={call} />
        <code>{title}</code>
        <span class="grow clip muted">{Object.keys(call.input).length > 0 && !open && oneLine(show(call.input))}</span>
        {call.writes > 0 && <span class="tag error">{plural(call.writes, 'write')}</span>}
        {tone !== 'passed' && <span class={`tag ${tone}`}>{word}</span>}
        {timed && <span class="time">{duration(call.durationMs)}</span>}
        <Icon name="chevron" />
      </button>
      {open && <Details id={row.id} call={call} onEdit={onEdit} />}
    </li>
  );
}
