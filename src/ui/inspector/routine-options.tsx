import type { VNode } from 'preact';
import { fieldOf, partsOf, takeName, textOf } from '../../draft/values.ts';
import type { Row, ShownCall } from '../../inspector/messages.ts';
import type { Wish } from '../../inspector/orders.ts';
import { formatPath } from '../../model/path.ts';
import type { Tool } from '../../model/records.ts';
import { REDACTED } from '../../semantics/redact.ts';
import { oneLine, truncate } from '../../util/text.ts';
import { Tick } from './parts.tsx';

export type RoutineChoices = Pick<Wish & { as: 'routine' }, 'inputs' | 'account' | 'statusTool'>;

const callsOf = (rows: Row[]): ShownCall[] =>
  rows.flatMap((row) => (row.type === 'call' && row.call.status === 'completed' ? [row.call] : []));

/** The values that were sent, each with the name that it would have as an input. */
function candidates(calls: ShownCall[]): [name: string, value: string][] {
  const names = new Set(['env']);
  const parts = calls.flatMap(({ input }) => partsOf(input)).filter(({ value }) => typeof value !== 'object');
  const distinct = new Map(parts.map(({ path, value }) => [JSON.stringify([fieldOf(path), value]), { path, value }]));
  return [...distinct.values()]
    .filter(({ value }) => !textOf(value).includes(REDACTED))
    .map(({ path, value }) => [takeName(fieldOf(path), names), textOf(value)]);
}

/** The fields of answers that could name an account, as TOOL:PATH. */
function accounts(calls: ShownCall[]): string[] {
  const found = calls
    .filter(({ input, writes }) => !Object.keys(input).length && !writes)
    .flatMap(({ toolName, value = null }) =>
      partsOf(value)
        .filter((part) => /string|number/.test(typeof part.value) && part.path.every((key) => typeof key === 'string'))
        .map(({ path }) => `${toolName}:${formatPath(path)}`),
    );
  return [...new Set(found)];
}

function OneOf(props: {
  label: string;
  hint: string;
  options: string[];
  value?: string;
  onChange(value: string): void;
}): VNode {
  return (
    <label class="entry">
      <span>{props.label}</span>
      <select
        class={props.value ? '' : 'unset'}
        value={props.value ?? ''}
        onChange={(event) => props.onChange(event.currentTarget.value)}
      >
        <option value="">none</option>
        {props.options.map((option) => (
          <option key={option} value={option}>
            {oneLine(option)}
          </option>
        ))}
      </select>
      <span class="hint">{props.hint}</span>
    </label>
  );
}

export function RoutineOptions(props: {
  tools: Tool[];
  rows: Row[];
  picked: Row[];
  value: RoutineChoices;
  onChange(value: RoutineChoices): void;
}): VNode {
  const { tools, rows, picked, value, onChange } = props;
  const offered = candidates(callsOf(picked));
  const toggle = (name: string, on: boolean): void => {
    const kept = offered.filter(([each]) => (each === name ? on : Object.hasOwn(value.inputs, each)));
    onChange({ ...value, inputs: Object.fromEntries(kept) });
  };
  return (
    <>
      {offered.length > 0 && (
        <fieldset class="entry">
          <legend>Ask for on each run</legend>
          {offered.map(([name, text]) => (
            <Tick key={name} checked={Object.hasOwn(value.inputs, name)} onChange={(on) => toggle(name, on)}>
              <code>{name}</code>
              <span class="muted clip">{oneLine(truncate(text, 60))}</span>
            </Tick>
          ))}
        </fieldset>
      )}
      <OneOf
        label="Account"
        hint="Ties the routine to who is signed in. Run the tool that tells it first."
        options={accounts(callsOf(rows))}
        value={value.account}
        onChange={(account) => onChange({ ...value, account })}
      />
      <OneOf
        label="Status tool"
        hint="Tells how a write ended, if its answer is lost."
        options={[...new Set(tools.filter(({ annotations }) => annotations.readOnly).map(({ name }) => name))]}
        value={value.statusTool}
        onChange={(statusTool) => onChange({ ...value, statusTool })}
      />
    </>
  );
}
