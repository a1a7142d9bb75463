import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { EvalBody, Item, ShownTrial } from '../../model/section.ts';
import { ItemHead } from './item-head.tsx';
import { Guarded } from './parts.tsx';
import { holdsAll } from './search.tsx';
import { Trial } from './trial.tsx';

const share = (value: number): string => `${value * 100}%`;

function Rate({ rate, interval, gate }: EvalBody): VNode {
  if (!rate) return <span class="rate muted">no trial counts</span>;
  return (
    <span class="rate">
      <span class="figures">
        <b>{rate.text}</b>
        <span class="muted" title="95% interval">
          {rate.passed} of {rate.scored} · {interval.text}
        </span>
      </span>
      <span class="scale" aria-hidden="true">
        <span class="interval" style={{ left: share(interval.low), width: share(interval.high - interval.low) }} />
        <span class="gate" style={{ left: share(gate) }} />
        <span class="point" style={{ left: share(rate.value) }} />
      </span>
    </span>
  );
}

/** The cell that an arrow key leads to: along the runs, or to the same run of the next case. */
function neighbour(cell: HTMLElement, key: string): Element | null | undefined {
  const row = cell.parentElement as HTMLElement;
  if (key === 'ArrowRight') return cell.nextElementSibling;
  if (key === 'ArrowLeft') return cell.previousElementSibling;
  if (key === 'Home') return row.firstElementChild;
  if (key === 'End') return row.lastElementChild;
  if (key !== 'ArrowDown' && key !== 'ArrowUp') return undefined;
  const rows = [...(row.closest('.items')?.querySelectorAll('.cells') ?? [])];
  const next = rows[rows.indexOf(row) + (key === 'ArrowDown' ? 1 : -1)];
  return next?.children[[...row.children].indexOf(cell)] ?? next?.lastElementChild;
}

interface Props {
  item: Item;
  body: EvalBody;
  words: string[];
  opened: boolean;
}

/** One row of the grid of cases by runs, and the trial that is chosen in it. */
export function EvalCase({ item, body, words, opened }: Props): VNode {
  const { trials } = body;
  const [open, setOpen] = useState(opened);
  const [picked, setPicked] = useState<ShownTrial>();
  const hits = words.length ? trials.filter((trial) => holdsAll(trial, words)) : [];
  const among = new Set(hits.length ? hits : trials);
  const worst = ['failed', 'error'].map((status) => [...among].find((trial) => trial.status === status));
  const chosen = picked ?? worst.find(Boolean) ?? hits[0] ?? trials[0];

  const trialOf = (cell: Element): ShownTrial | undefined =>
    trials[[...(cell.parentElement?.children ?? [])].indexOf(cell)];
  const onClick = ({ currentTarget }: MouseEvent): void => {
    const trial = trialOf(currentTarget as Element);
    setOpen(!open || trial !== chosen);
    setPicked(trial);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const cell = event.currentTarget as HTMLElement;
    const next = neighbour(cell, event.key);
    if (!(next instanceof HTMLElement)) return;
    event.preventDefault();
    next.focus();
    if (next.parentElement === cell.parentElement) setPicked(trialOf(next));
  };

  return (
    <>
      <ItemHead item={item} open={open} onToggle={() => setOpen(!open)}>
        <Rate {...body} />
      </ItemHead>
      {trials.length > 0 && (
        <div class="cells" role="toolbar" aria-label="Trials">
          {trials.map((trial) => (
            <button
              key={trial.run}
              type="button"
              class={`cell ${trial.status}${among.has(trial) ? '' : ' faded'}`}
              title={`Run ${trial.run}: ${trial.verdict}`}
              aria-pressed={open && trial === chosen}
              tabIndex={trial === chosen ? 0 : -1}
              onClick={onClick}
              onKeyDown={onKeyDown}
            />
          ))}
        </div>
      )}
      {open && (
        <div class="item-body stack">
          <Guarded key={chosen?.run}>
            {chosen && <Trial trial={chosen} expected={body.expected} prompt={body.prompt} />}
          </Guarded>
          {body.notes.length > 0 && <p class="muted">{body.notes.join(' ')}</p>}
        </div>
      )}
    </>
  );
}
