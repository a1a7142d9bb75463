import type { VNode } from 'preact';
import { describeEffect, writesOf } from '../../core/calls.ts';
import type { CallRecord, Effect } from '../../core/records.ts';
import type { TrialCall } from '../../core/results/eval.ts';
import { duration, plural } from '../../core/text.ts';
import { spoken } from '../evidence/words.ts';
import { Value } from './parts.tsx';

const NOT_SENT = { unknown_tool: 'no such tool', broken_json: 'broken JSON' };

export function Effects({ effects }: { effects: Effect[] }): VNode {
  if (!effects.length) return <span class="muted">none seen</span>;
  return (
    <ul class="effects">
      {effects.map((effect, at) => (
        <li key={at}>
          {'write' in effect && effect.write ? (
            <span class="tag error">{effect.certain ? 'write' : 'likely write'}</span>
          ) : (
            <span class={`tag ${effect.kind === 'page-error' ? 'failed' : ''}`}>{effect.kind.replace('-', ' ')}</span>
          )}
          <code>
            {describeEffect(effect)}
            {effect.kind === 'request' && effect.body && <span class="muted">{`\n${effect.body}`}</span>}
          </code>
        </li>
      ))}
    </ul>
  );
}

/** A call's status and writes, for the line that names it. */
export function CallTags({ call }: { call: TrialCall }): VNode {
  const writes = writesOf(call.effects).length;
  const status = call.notSent ? NOT_SENT[call.notSent] : spoken(call.status);
  return (
    <>
      {status !== 'completed' && <span class="tag">{status}</span>}
      {call.faulted && <span class="tag">fault put on it</span>}
      {writes > 0 && <span class="tag error">{plural(writes, 'write')}</span>}
    </>
  );
}

/** What a tool was given, what it said, and what it did. */
export function CallDetails({ call }: { call: TrialCall }): VNode {
  const notes = [
    call.outcomeUnknown && 'A write left the page and its outcome is unknown.',
    call.effectsOmitted && `${plural(call.effectsOmitted, 'more effect')} not recorded.`,
    ...(call.inputErrors ?? []).map((error) => `The input breaks the schema: ${error}`),
    ...(call.outputErrors ?? []).map((error) => `The output breaks its schema: ${error}`),
    ...(call.warnings ?? []),
  ].filter(Boolean);
  const rows: [string, VNode | false][] = [
    ['Input', <Value key="input" value={call.rawInput ?? call.input} />],
    ['Output', (call.value !== null || call.status === 'completed') && <Value key="output" value={call.value} />],
    ['Error', call.error !== null && <Value key="error" value={call.error} />],
    ['Model got', call.told !== undefined && <Value key="told" value={call.told} />],
    ['Effects', !call.notSent && <Effects key="effects" effects={call.effects} />],
    ['Note', notes.length > 0 && <span key="notes">{notes.join(' ')}</span>],
  ];
  return (
    <dl class="record">
      {rows.map(([name, content]) => content && [<dt key={name}>{name}</dt>, <dd key={`${name}.`}>{content}</dd>])}
    </dl>
  );
}

export function CallHead({ call }: { call: CallRecord }): VNode {
  return (
    <>
      <code class="grow">{call.toolName}</code>
      <CallTags call={call} />
      <span class="time">{duration(call.durationMs)}</span>
    </>
  );
}
