import type { VNode } from 'preact';
import { fieldOf, partsOf, takeName, textOf } from '../../draft/values.ts';
import type { LoggedCall, Row } from '../../inspector/messages.ts';
import type { SaveRequest } from '../../inspector/requests.ts';
import { formatPath } from '../../model/path.ts';
import type { Tool } from '../../model/records.ts';
import { parametersOf } from '../../schema/flatten.ts';
import { isIdempotencyKey } from '../../semantics/idempotency-keys.ts';
import { oneLine, truncate } from '../../util/text.ts';
import { Checkbox, isRedacted } from './parts.tsx';

export type RoutineChoices = Pick<SaveRequest & { as: 'routine' }, 'inputs' | 'account' | 'statusTool'>;

const callsOf = (rows: Row[]): LoggedCall[] =>
  rows.flatMap((row) => (row.type === 'call' && row.call.status === 'completed' ? [row.call] : []));

/** The values that were sent, each with the name that it would have as an input. */
function candidates(calls: LoggedCall[]): [name: string, value: string][] {
  const names = new Set(['env']);
  const parts = calls.flatMap(({ input }) => partsOf(input)).filter(({ value }) => typeof value !== 'object');
  const distinct = new Map(parts.map(({ path, value }) => [JSON.stringify([fieldOf(path), value]), { path, value }]));
  return [...distinct.values()]
    .filter(({ value }) => !isRedacted(value))
    .map(({ path, value }) => [takeName(fieldOf(path), names), textOf(value)]);
}

/** The fields of answers that could name an account, as TOOL:PATH. */
function accounts(calls: LoggedCall[]): string[] {
  const found = calls
    .filter(({ input, writes }) => !Object.keys(input).length && !writes)
    .flatMap(({ toolName, value = null }) =>
      partsOf(value)
        .filter((part) => /string|number/.test(typeof part.value) && part.path.every((key) => typeof key === 'string'))
        .map(({ path }) => `${toolName}:${formatPath(path)}`),
    );
  return [...new Set(found)];
}

/** The read-only tools that take a key which a selected write was given, or could have been. */
function statusTools(tools: Tool[], selected: LoggedCall[]): string[] {
  const takesKey = ({ inputSchema }: Tool): boolean => parametersOf(inputSchema).some((name) => isIdempotencyKey(name));
  const hasKey = ({ toolName, input }: LoggedCall): boolean =>
    Object.keys(input).some((name) => isIdempotencyKey(name)) ||
    tools.some((tool) => tool.name === toolName && takesKey(tool));
  if (!selected.some((call) => call.writes > 0 && hasKey(call))) return [];
  return [...new Set(tools.filter((tool) => tool.annotations.readOnly && takesKey(tool)).map(({ name }) => name))];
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
  selected: Row[];
  value: RoutineChoices;
  onChange(value: RoutineChoices): void;
}): VNode {
  const { tools, rows, selected, value, onChange } = props;
  const offered = candidates(callsOf(selected));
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
            <Checkbox key={name} checked={Object.hasOwn(value.inputs, name)} onChange={(on) => toggle(name, on)}>
              <code>{name}</code>
              <span class="muted clip">{oneLine(truncate(text, 60))}</span>
            </Checkbox>
          ))}
        </fieldset>
      )}
      <OneOf
        label="Account"
        hint="Binds the routine to the signed-in account. First run the tool that returns it."
        options={accounts(callsOf(rows))}
        value={value.account}
        onChange={(account) => onChange({ ...value, account })}
      />
      <OneOf
        label="Status tool"
        hint="A read-only tool that looks up a write by its idempotency key, after a lost response."
        options={statusTools(tools, callsOf(selected))}
        value={value.statusTool}
        onChange={(statusTool) => onChange({ ...value, statusTool })}
      />
    </>
  );
}
