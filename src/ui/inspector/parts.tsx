import type { ComponentChildren, VNode } from 'preact';
import { REDACTED } from '../../semantics/redact.ts';
import type { Json } from '../../util/json.ts';
import { printable } from '../../util/text.ts';

const PATHS = {
  reload: 'M13.2 8A5.2 5.2 0 1 1 11.6 4.3L13.2 6m0-3.2V6H10',
  run: 'M5 3.2v9.6L12.6 8z',
  grow: 'M9.5 2.5h4v4m0-4L9 7m-2.5 6.5h-4v-4m0 4L7 9',
  shrink: 'M13 7H9V3m0 4 4.5-4.5M3 9h4v4m0-4-4.5 4.5',
  pointer: 'm4 2.5 8 5.2-3.6.9-1.9 3.4zM8.4 8.6 11 13',
  arrow: 'M3 8h10M9 4l4 4-4 4',
  catalog: 'M3 4h10M3 8h10M3 12h6',
  keyboard: 'M2 4.5h12v7H2zm3 4.7h6M4.5 6.8h.1m2.2 0h.1m2.2 0h.1m2.2 0h.1',
  close: 'm4 4 8 8m0-8-8 8',
};

export function Glyph({ name }: { name: keyof typeof PATHS }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

/** A button that shows only a glyph. */
export function IconButton(props: { glyph: keyof typeof PATHS; label: string; onClick(): void }): VNode {
  return (
    <button type="button" class="quiet" aria-label={props.label} title={props.label} onClick={props.onClick}>
      <Glyph name={props.glyph} />
    </button>
  );
}

export function Checkbox(props: {
  checked: boolean;
  onChange(checked: boolean): void;
  hint?: string;
  children: ComponentChildren;
}): VNode {
  return (
    <label class="tick" title={props.hint}>
      <input
        type="checkbox"
        checked={props.checked}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      {props.children}
    </label>
  );
}

export function Switch<T extends string>(props: {
  label: string;
  options: readonly T[];
  value: T;
  onChange(value: T): void;
}): VNode {
  return (
    <fieldset class="switch" aria-label={props.label}>
      {props.options.map((option) => (
        <button key={option} type="button" aria-pressed={option === props.value} onClick={() => props.onChange(option)}>
          {option}
        </button>
      ))}
    </fieldset>
  );
}

/** A copy that shows the characters which would reorder or hide text. */
export function visible<T extends Json>(value: T): T {
  return JSON.parse(JSON.stringify(value, (_, each) => (typeof each === 'string' ? printable(each) : each))) as T;
}

/** Like `printable`, and zero-width characters are escaped: an agent reads them, though a person does not. */
export function escapeInvisible(text: string): string {
  return printable(text).replace(
    /[\u200b\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu,
    (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`,
  );
}

/** Lets the arrow keys, Home and End move the focus among the elements that fit `selector`. */
export function arrowKeys(selector: string, onMove?: (to: HTMLElement) => void): (event: KeyboardEvent) => void {
  return (event) => {
    const all = [...document.querySelectorAll<HTMLElement>(selector)];
    const at = all.indexOf(event.currentTarget as HTMLElement);
    const to = all[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: all.length - 1 }[event.key] ?? -1];
    if (!to) return;
    event.preventDefault();
    to.focus();
    onMove?.(to);
  };
}

export const isRedacted = (value: unknown): boolean => typeof value === 'string' && value.includes(REDACTED);

export const focus = (selector: string): void => document.querySelector<HTMLElement>(selector)?.focus();
