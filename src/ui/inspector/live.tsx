// The live view: a screencast of the page that forwards mouse and keyboard input.
import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Gesture, GestureResult } from '../../session/protocol.ts';
import { printable, show } from '../../util/text.ts';
import { acceptDialogs, errorMessage, screencastFrame, send, sendOrReport, useStore } from './connection.ts';
import { focus, IconButton } from './parts.tsx';

const NAMED_KEYS = /^(Enter|Tab|Backspace|Delete|Escape|Home|End|Page(Up|Down)|Arrow\w+)$/;
const MAX_PASTE_CHARS = 10_000;

type Point = { x: number; y: number };

function keyGesture(event: KeyboardEvent): Gesture | undefined {
  const { key, shiftKey, altKey } = event;
  const command = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph');
  if ([...key].length === 1 && !command) return { type: 'text', text: key };
  // The other shortcuts stay with the user's own browser.
  if (!NAMED_KEYS.test(key) && !(command && /^[az]$/.test(key))) return undefined;
  return {
    type: 'key',
    key: [command && 'ControlOrMeta', altKey && 'Alt', shiftKey && 'Shift', key].filter(Boolean).join('+'),
  };
}

function pointOf(event: MouseEvent): Point {
  const { left, top, width, height } = (event.currentTarget as HTMLElement).getBoundingClientRect();
  const clamp = (part: number): number => Math.min(1, Math.max(0, part));
  return { x: clamp((event.clientX - left) / width), y: clamp((event.clientY - top) / height) };
}

/** Moves and scrolls arrive faster than the page handles them, so queued ones are merged. */
function coalescing(): (gesture: Gesture) => void {
  let next: Gesture | undefined;
  let busy = false;
  return async (gesture) => {
    if (next?.type !== 'scroll') next = gesture;
    else if (gesture.type === 'scroll')
      next = { ...gesture, right: next.right + gesture.right, down: next.down + gesture.down };
    while (next && !busy) {
      const sending = send({ op: 'gesture', gesture: next });
      [next, busy] = [undefined, true];
      await sending.catch(() => {});
      busy = false;
    }
  };
}
const sendCoalesced = coalescing();

/** Pans a picture that is larger than its pane. What is left over at its edge scrolls the page. */
function scroll(event: MouseEvent, right: number, down: number): void {
  const stage = (event.currentTarget as HTMLElement).parentElement as HTMLElement;
  const { scrollLeft, scrollTop } = stage;
  stage.scrollBy(right, down);
  const rest = { right: right - (stage.scrollLeft - scrollLeft), down: down - (stage.scrollTop - scrollTop) };
  if (Math.hypot(rest.right, rest.down) >= 1) sendCoalesced({ type: 'scroll', ...pointOf(event), ...rest });
}

function Options({
  options,
  onChoose,
}: {
  options: NonNullable<GestureResult['options']>;
  onChoose(value?: string): void;
}): VNode {
  const list = useRef<HTMLSelectElement>(null);
  useEffect(() => list.current?.focus(), []);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Enter' || event.key === 'Escape')
      onChoose(event.key === 'Enter' ? list.current?.value : undefined);
  };
  return (
    <select
      ref={list}
      class="options"
      aria-label="Options of the page's dropdown"
      size={Math.max(2, Math.min(8, options.length))}
      onClick={() => onChoose(list.current?.value)}
      onKeyDown={onKeyDown}
    >
      {options.map(({ value, label, selected }, at) => (
        <option key={at} value={value} selected={selected}>
          {printable(label)}
        </option>
      ))}
    </select>
  );
}

export function Live({
  waiting,
  large,
  onLarge,
}: {
  waiting?: string;
  large: boolean;
  onLarge(large: boolean): void;
}): VNode {
  const jpeg = useStore(screencastFrame);
  const [options, setOptions] = useState<GestureResult['options']>();
  const [{ width, height }, setSize] = useState({ width: 1280, height: 800 });
  const [active, setActive] = useState(false);
  const sendGesture = async (gesture: Gesture): Promise<void> => {
    const { options: choices, dismissed } =
      (await sendOrReport({ op: 'gesture', gesture, acceptDialogs: acceptDialogs.value })) ?? {};
    setOptions(choices);
    if (dismissed)
      errorMessage.set(`The dialog ${show(dismissed)} was dismissed. To accept it, check "Accept dialogs".`);
  };
  useEffect(() => void (waiting && sendCoalesced({ type: 'wake' })), [waiting]);
  const onKeyDown = (event: KeyboardEvent): void => {
    const gesture = keyGesture(event);
    if (gesture) event.preventDefault();
    if (event.key === 'Escape' && !event.shiftKey) focus('.live .quiet');
    else if (gesture) void sendGesture(event.key === 'Escape' ? { type: 'key', key: 'Escape' } : gesture);
  };
  const onWheel = (event: WheelEvent): void => {
    // Where the inspector itself scrolls, the wheel is the page's only once it has the focus.
    if (!active && document.documentElement.scrollHeight > innerHeight) return;
    event.preventDefault();
    const unit = event.deltaMode ? 30 : 1;
    scroll(event, event.deltaX * unit, event.deltaY * unit);
  };
  const touch = useRef<Point>(undefined);
  const onPointer = (event: PointerEvent): void => {
    if (event.pointerType !== 'touch' || !event.isPrimary) return;
    const [from, to] = [touch.current, { x: event.clientX, y: event.clientY }];
    touch.current = to;
    if (from && event.type === 'pointermove') scroll(event, from.x - to.x, from.y - to.y);
  };
  const choose = (value?: string): void => {
    setOptions(undefined);
    focus('.screen');
    if (value !== undefined) void sendGesture({ type: 'choose', value });
  };
  const hint = active
    ? 'Keys go to the page. Esc leaves.'
    : waiting
      ? `${printable(waiting)} waits for you`
      : 'Click, scroll and type in it';
  return (
    <section class={`live ${waiting ? 'waiting' : ''}`} aria-label="Live view">
      <div class="pane-head">
        <h2>Live view</h2>
        <span id="live-hint" class={waiting && !active ? 'tag error' : 'hint clip'}>
          {hint}
        </span>
        <IconButton glyph="keyboard" label="Type in the page" onClick={() => focus('.screen')} />
        <IconButton
          glyph={large ? 'shrink' : 'grow'}
          label={large ? 'Shrink the live view' : 'Enlarge the live view'}
          onClick={() => onLarge(!large)}
        />
      </div>
      <div class="stage" style={{ '--ratio': width / height, '--width': `${width}px` }}>
        <div
          class="screen"
          role="application"
          aria-label="The page"
          aria-describedby="live-hint"
          // It takes Tab for the page, so Tab must not lead into it.
          tabIndex={-1}
          onFocus={() => setActive(true)}
          onMouseEnter={() => sendCoalesced({ type: 'wake' })}
          onBlur={() => setActive(false)}
          onClick={(event) => sendGesture({ type: 'click', ...pointOf(event) })}
          onMouseMove={(event) => active && sendCoalesced({ type: 'move', ...pointOf(event) })}
          onPaste={(event) =>
            sendGesture({ type: 'text', text: event.clipboardData?.getData('text').slice(0, MAX_PASTE_CHARS) ?? '' })
          }
          onKeyDown={onKeyDown}
          onWheel={onWheel}
          onPointerDown={onPointer}
          onPointerMove={onPointer}
        >
          {jpeg && (
            <img
              alt=""
              draggable={false}
              src={`data:image/jpeg;base64,${jpeg}`}
              onLoad={({ currentTarget: image }) => setSize({ width: image.naturalWidth, height: image.naturalHeight })}
            />
          )}
        </div>
      </div>
      {options && <Options options={options} onChoose={choose} />}
    </section>
  );
}
