import type { VNode } from 'preact';
import type { FindingBody } from '../../model/section.ts';
import { Command, Field, Value } from './parts.tsx';

export function Finding({
  finding: { severity, source, page, evidence, fix, repeat },
}: {
  finding: FindingBody;
}): VNode {
  return (
    <div class="stack">
      <Command line={repeat} />
      <dl class="record">
        <Field name="Severity">{severity}</Field>
        {source && (
          <Field name="Source">
            <code>{source}</code>
          </Field>
        )}
        <Field name="Page">
          <code>{page}</code>
        </Field>
        {evidence.length > 0 && (
          <Field name="Seen">
            <Value value={evidence.join('\n')} />
          </Field>
        )}
        <Field name="Fix">{fix}</Field>
      </dl>
    </div>
  );
}
