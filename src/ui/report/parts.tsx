// The small pieces that every view shares.
import { type ComponentChildren, createContext, type VNode } from 'preact';
import { useContext, useErrorBoundary, useState } from 'preact/hooks';
import type { Status } from '../../model/section.ts';
import type { Json } from '../../util/json.ts';
import { forProject } from '../../util/text.ts';
import { switchTheme } from './theme.ts';

export const STATUS_WORDS: Record<Status, string> = {
  failed: 'failed',
  error: 'could not run',
  passed: 'passed',
  skipped: 'skipped',
};

const PATHS = {
  passed: 'm4.5 8.3 2.4 2.4 4.6-5',
  failed: 'm5.3 5.3 5.4 5.4m0-5.4-5.4 5.4',
  error: 'M8 4.5v4m0 2.8v.2',
  skipped: 'M5 8h6',
  chevron: 'm6 4 4 4-4 4',
  search: 'm10.5 10.5 3 3M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0',
  theme: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12m0-9.5h4.5M8 8h6m-6 3.5h4.5',
};

export function Icon({ name }: { name: keyof typeof PATHS }): VNode {
  return (
    <svg class={`icon ${name}-icon`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

/** A status by shape, colour and name, so that no one of them is needed. */
export function Mark({ status, label = STATUS_WORDS[status] }: { status: Status; label?: string }): VNode {
  return (
    <span class={`mark ${status}`} role="img" aria-label={label}>
      <Icon name={status} />
    </span>
  );
}

export function Block({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <div class="block">
      <h4>{title}</h4>
      {children}
    </div>
  );
}

/** A row of a `dl`. */
export function Field({ name, children }: { name: string; children: ComponentChildren }): VNode {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

export function Facts({ facts }: { facts: (string | false | undefined)[] }): VNode {
  return <p class="facts">{facts.map((fact) => fact && <span key={fact}>{fact}</span>)}</p>;
}

const ONE_LINE = 72;

function jsonText(value: Json | undefined): string {
  const short = JSON.stringify(value, null, 1)?.replace(/\n */g, ' ') ?? 'nothing';
  return short.length <= ONE_LINE ? short : JSON.stringify(value, null, 2);
}

export function Value({ value }: { value: Json | undefined }): VNode {
  if (typeof value === 'string') return <pre class="value">{value || '""'}</pre>;
  // Every other piece is a key with its colon.
  const pieces = jsonText(value).split(/((?<=^ *|[{,] )"(?:[^"\\\n]|\\.){0,200}":)/m);
  return <pre class="value">{pieces.map((piece, at) => (at % 2 ? <i key={at}>{piece}</i> : piece))}</pre>;
}

export function Command(props: { line: string }): VNode {
  const line = forProject(props.line);
  const [copied, setCopied] = useState(false);
  const copy = (): void =>
    void navigator.clipboard?.writeText(line).then(
      () => setCopied(true),
      () => {},
    );
  return (
    <div class="command">
      <code>{line}</code>
      <button type="button" class="quiet" onClick={copy} onBlur={() => setCopied(false)}>
        {copied ? 'Copied' : 'Copy'}
      </button>
    </div>
  );
}

/** Inside it, folds start open: to be searched, or to show what a search found. */
export const Unfolded = createContext(false);

/** Its content is drawn only while it is open. */
export function Fold(props: { head: ComponentChildren; open?: boolean; children: ComponentChildren }): VNode {
  const [open, setOpen] = useState(useContext(Unfolded) || (props.open ?? false));
  return (
    <div class="fold">
      <button type="button" class="fold-head" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name="chevron" />
        {props.head}
      </button>
      {open && <div class="fold-body">{props.children}</div>}
    </div>
  );
}

/** One damaged record must not blank the page. */
export function Guarded({ children }: { children: ComponentChildren }): ComponentChildren {
  const [error] = useErrorBoundary();
  return error ? <p class="note error">This record is damaged and cannot be shown.</p> : children;
}

export function ThemeButton(): VNode {
  return (
    <button type="button" class="quiet" aria-label="Switch between light and dark" onClick={switchTheme}>
      <Icon name="theme" />
    </button>
  );
}

interface SearchProps {
  label: string;
  placeholder: string;
  shortcut?: string;
  value: string;
  onChange(value: string): void;
  onKeyDown?(event: KeyboardEvent): void;
}

export function Search({ label, placeholder, shortcut, value, onChange, onKeyDown }: SearchProps): VNode {
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={placeholder}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={(event) => (event.key === 'Escape' ? onChange('') : onKeyDown?.(event))}
      />
      {shortcut && <kbd>{shortcut}</kbd>}
    </label>
  );
}
