import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { partsOf } from '../../draft/values.ts';
import type { LoggedCall } from '../../inspector/messages.ts';
import type { Tool } from '../../model/records.ts';
import { messageOf } from '../../util/errors.ts';
import { isObject, type JsonObject } from '../../util/json.ts';
import { Fold, Value } from '../report/parts.tsx';
import { startCall } from './connection.ts';
import { Fields } from './fields.tsx';
import { escapeInvisible, Glyph, Switch, visible } from './parts.tsx';

const VIEWS = ['Form', 'JSON'] as const;
/** How many of the latest answers offer their values to the form. */
const REMEMBERED_CALLS = 10;

function read(text: string): { input?: JsonObject; problem?: string } {
  try {
    const input: unknown = JSON.parse(text.trim() || '{}');
    return isObject(input) ? { input } : { problem: 'The input must be an object, like { "name": "value" }.' };
  } catch (error) {
    return { problem: `Invalid JSON: ${messageOf(error)}` };
  }
}

function Traits({ tool: { kind, annotations, origin } }: { tool: Tool }): VNode {
  const traits = [
    kind === 'form' && [annotations.autosubmit ? 'form, submits itself' : 'form, waits for a person', ''],
    annotations.readOnly && ['read-only', 'passed'],
    annotations.consequential && ['consequential', 'error'],
    annotations.untrustedContent && ['untrusted content', 'error'],
  ].filter((trait) => Array.isArray(trait));
  return (
    <>
      {traits.map(([word, tone]) => (
        <span key={word} class={`tag ${tone}`}>
          {word}
        </span>
      ))}
      <span class="origin">{origin.replace(/^https?:\/\//, '')}</span>
    </>
  );
}

/** The input is kept as `text`, so that the form and the JSON always agree. */
export function Runner(props: { tool: Tool; calls: LoggedCall[]; text: string; onText(text: string): void }): VNode {
  const { tool, calls, text, onText } = props;
  const [wanted, setWanted] = useState<(typeof VIEWS)[number]>('Form');
  const [running, setRunning] = useState(false);
  const { input, problem } = read(text);
  const view = input ? wanted : 'JSON';
  const answers = calls.filter(({ status }) => status === 'completed').slice(-REMEMBERED_CALLS);
  const seen = useMemo(() => answers.toReversed().flatMap(({ value = null }) => partsOf(value)), [answers.at(-1)]);
  const run = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (!input || running) return;
    setRunning(true);
    await startCall({ op: 'run', tool: tool.name, frameId: tool.frameId, input });
    setRunning(false);
  };
  const { name, description, inputSchema, outputSchema, source } = tool;
  return (
    <form
      noValidate
      onSubmit={run}
      onKeyDown={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && run(event)}
    >
      <div class="pane-head">
        <h2>
          <code>{escapeInvisible(name)}</code>
        </h2>
        <Traits tool={tool} />
      </div>
      <div class="scroll stack">
        <p class="description">{escapeInvisible(description) || <i class="muted">An agent gets no description.</i>}</p>
        {view === 'Form' && input ? (
          <Fields
            schema={inputSchema}
            root={inputSchema}
            seen={seen}
            value={input}
            onChange={(value) => onText(JSON.stringify(value, null, 2))}
          />
        ) : (
          <textarea
            class="json"
            aria-label="Input as JSON"
            aria-invalid={!input}
            spellcheck={false}
            rows={6}
            value={text}
            onInput={(event) => {
              setWanted('JSON');
              onText(event.currentTarget.value);
            }}
          />
        )}
        {problem && <p class="problem">{problem}</p>}
        <div>
          <Fold head={<span class="muted">Input schema</span>}>
            <Value value={visible(inputSchema)} />
          </Fold>
          {outputSchema && (
            <Fold head={<span class="muted">Output schema</span>}>
              <Value value={visible(outputSchema)} />
            </Fold>
          )}
        </div>
      </div>
      <div class="pane-foot">
        <button
          type="submit"
          class="primary"
          aria-disabled={!input || running}
          title="Ctrl+Enter"
          onClick={(event) => event.detail > 1 && event.preventDefault()}
        >
          {running ? <span class="spinner" /> : <Glyph name="run" />}
          Run
        </button>
        <Switch label="Edit the input as" options={VIEWS} value={view} onChange={(next) => setWanted(next)} />
        {source && (
          <span class="origin">{`${
            source.url
              .replace(/[?#].*/, '')
              .split('/')
              .at(-1) || 'page'
          }:${source.line}`}</span>
        )}
      </div>
    </form>
  );
}
