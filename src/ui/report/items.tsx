import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Item } from '../../model/section.ts';
import { duration } from '../../util/text.ts';
import { Scenario } from './drill.tsx';
import { EvalCase } from './eval-case.tsx';
import { Finding } from './finding.tsx';
import { ItemHead } from './item-head.tsx';
import { Guarded } from './parts.tsx';
import { index } from './search.tsx';
import { Test } from './test.tsx';
import { Trial } from './trial.tsx';

const PAGE = 100;
const ids = new Map<Item, number>();
const idOf = (item: Item): number => ids.get(item) ?? ids.set(item, ids.size).size - 1;

/** A log is read from its end. */
const toEnd = (element: HTMLElement | null): void => element?.scrollTo(0, element.scrollHeight);

/** An eval case draws its own row. */
function Body({ body }: { body: NonNullable<Item['body']> }): VNode | null {
  switch (body.kind) {
    case 'test':
      return <Test test={body} />;
    case 'scenario':
      return <Scenario scenario={body.scenario} />;
    case 'finding':
      return <Finding finding={body} />;
    case 'text':
      return (
        <pre class="log" ref={toEnd}>
          {body.text}
        </pre>
      );
    case 'eval':
      return null;
  }
}

function Row({ item, opened }: { item: Item; opened: boolean }): VNode {
  const [open, setOpen] = useState(opened);
  const { body, durationMs } = item;
  return (
    <>
      <ItemHead item={item} open={body && open} onToggle={() => setOpen(!open)}>
        <span class="time">{durationMs ? duration(durationMs) : ''}</span>
      </ItemHead>
      {body && open && (
        <div class="item-body">
          <Guarded>
            <Body body={body} />
          </Guarded>
        </div>
      )}
    </>
  );
}

export function indexItem(item: Item): void {
  const { body } = item;
  if (body?.kind !== 'eval') {
    const light = body?.kind === 'test' ? { ...item, body: { ...body, jpeg: undefined } } : item;
    return index(item, () => <Row item={light} opened />);
  }
  for (const trial of body.trials)
    index(trial, () => <Trial trial={trial} expected={body.expected} prompt={body.prompt} />);
  index(item, () => <EvalCase item={item} body={{ ...body, trials: [] }} words={[]} opened />, body.trials);
}

/** A list that draws a page at a time. The first `opened` items start open. */
export function Items({ items, words, opened = 0 }: { items: Item[]; words: string[]; opened?: number }): VNode {
  const [shown, setShown] = useState(PAGE);
  const rest = items.length - shown;
  return (
    <ul class="items">
      {items.slice(0, shown).map((item, at) => (
        <li key={idOf(item)} class={`item ${item.status}`}>
          {item.body?.kind === 'eval' ? (
            <EvalCase item={item} body={item.body} words={words} opened={at < opened} />
          ) : (
            <Row item={item} opened={at < opened} />
          )}
        </li>
      ))}
      {rest > 0 && (
        <li>
          <button type="button" class="more" onClick={() => setShown(shown + 5 * PAGE)}>
            Show more ({rest.toLocaleString('en-US')} left)
          </button>
        </li>
      )}
    </ul>
  );
}
