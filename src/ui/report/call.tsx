import type { ComponentChildren, VNode } from 'preact';
import type { ShownCall, ShownEffect } from '../../model/section.ts';
import { plural } from '../../util/text.ts';
import { Field, Value } from './parts.tsx';

export function Effects({ effects }: { effects: ShownEffect[] }): VNode {
  return (
    <Field name="Effects">
      {!effects.length && <span class="muted">none seen</span>}
      <ul class="effects">
        {effects.map(({ label, look, text, body }, at) => (
          <li key={at}>
            <span class={`tag ${look ?? ''}`}>{label}</span>
            <code>
              {text}
              {body && <span class="muted">{`\n${body}`}</span>}
            </code>
          </li>
        ))}
      </ul>
    </Field>
  );
}

/** How a call ended and what it wrote, for the line that names it. */
export function CallTags({ call: { ending, writes } }: { call: ShownCall }): VNode {
  return (
    <>
      {ending && <span class="tag">{ending}</span>}
      {writes > 0 && <span class="tag error">{plural(writes, 'write')}</span>}
    </>
  );
}

/** What a tool was given, what it said, and what it did. */
export function CallDetails({ call }: { call: ShownCall }): VNode {
  const field = (name: string, value: ShownCall['value']): ComponentChildren =>
    value !== undefined && (
      <Field name={name}>
        <Value value={value} />
      </Field>
    );
  return (
    <dl class="record">
      {field('Input', call.input)}
      {field('Output', call.value)}
      {field('Error', call.error)}
      {field('Model got', call.told)}
      {call.effects && <Effects effects={call.effects} />}
      {call.note && <Field name="Note">{call.note}</Field>}
    </dl>
  );
}
