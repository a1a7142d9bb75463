import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Draft, PageState, Row, SuiteResult } from '../../inspector/messages.ts';
import type { SaveRequest } from '../../inspector/requests.ts';
import { messageOf } from '../../util/errors.ts';
import { printable } from '../../util/text.ts';
import { Command, Mark } from '../report/parts.tsx';
import { send } from './connection.ts';
import { Checkbox, focus, Glyph, IconButton } from './parts.tsx';
import { type RoutineChoices, RoutineOptions } from './routine-options.tsx';

function fileFor(name: string, as: SaveRequest['as']): string {
  const words = name.toLowerCase().match(/[\p{L}\d]+/gu) ?? [as];
  return `webmcp/${words.join('-').slice(0, 60).replace(/-$/, '')}.${as === 'test' ? 'webmcp' : 'routine'}.yaml`;
}

function nameFor(selected: Row[]): string {
  const names = [...new Set(selected.flatMap((row) => (row.type === 'call' ? [row.call.toolName] : [])))];
  return (names.length > 2 ? [names[0], names.at(-1)] : names).join(names.length > 2 ? ' to ' : ' and ');
}

/** The notes are shown beside it, so they are not repeated at its top. */
function Preview({ text }: { text: string }): VNode {
  const pieces = printable(text.replace(/^(#.*\n)+|^notes:\n( .*\n)+/gm, '')).split(
    /((?<=^ *(?:- )?)[\w$]+(?=:))|(\$\{[^{}\n]*\})/m,
  );
  return (
    <section class="preview" aria-label="The file">
      <pre>
        {pieces.map((piece, at) =>
          at % 3 === 0 || !piece ? piece : at % 3 === 1 ? <i key={at}>{piece}</i> : <b key={at}>{piece}</b>,
        )}
      </pre>
    </section>
  );
}

function Saved({ draft, as }: { draft: Draft; as: SaveRequest['as'] }): VNode {
  const [result, setResult] = useState<SuiteResult | 'running'>();
  const run = async (): Promise<void> => {
    if (result === 'running') return;
    setResult('running');
    setResult(
      await send({ op: 'try', file: draft.file }).catch((error: unknown) => ({
        passed: false,
        text: messageOf(error),
      })),
    );
  };
  useEffect(() => focus('dialog :is(.try, .primary)'), []);
  return (
    <div class="stack" role="status">
      <p class="saved">
        <Mark status="passed" />
        <span>
          Saved <code>{draft.file}</code>
        </span>
      </p>
      <Command line={draft.command} />
      {as === 'test' && (
        <button type="button" class="button try" aria-disabled={result === 'running'} onClick={run}>
          {result === 'running' ? <span class="spinner" /> : <Glyph name="run" />}
          Run it now
        </button>
      )}
      {typeof result === 'object' && (
        <div class={`note ${result.passed ? 'passed' : 'failed'}`}>
          <b>{result.passed ? 'The test passed.' : 'The test did not pass.'}</b>
          <pre>{result.text}</pre>
        </div>
      )}
    </div>
  );
}

export function SaveDialog(props: {
  as: SaveRequest['as'];
  page: PageState;
  rows: Row[];
  selected: Row[];
  onClose(): void;
}): VNode {
  const { as, page, rows, selected, onClose } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const [name, setName] = useState(nameFor(selected));
  const [file, setFile] = useState<string>();
  const [values, setValues] = useState(true);
  const [choices, setChoices] = useState<RoutineChoices>({ inputs: {} });
  const [{ draft, error, saved }, setState] = useState<{ draft?: Draft; error?: string; saved?: true }>({});
  const shared = { rows: selected.map(({ id }) => id), name, file: file ?? fileFor(name, as) };
  const save: SaveRequest = as === 'test' ? { as, ...shared, values } : { as, ...shared, ...choices };
  const latestRequest = useRef(0);
  const request = async (op: 'draft' | 'save'): Promise<void> => {
    const id = ++latestRequest.current;
    const next = await send({ op, save }).then(
      (made) => ({ draft: made, error: made.pathError, saved: op === 'save' || undefined }),
      (problem: unknown) => ({ draft: op === 'save' ? draft : undefined, error: messageOf(problem) }),
    );
    // A late draft response must not overwrite the saved state.
    setState((now) => (now.saved || (id !== latestRequest.current && !('saved' in next && next.saved)) ? now : next));
  };
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector('input')?.select();
    focus('dialog input');
  }, []);
  useEffect(() => void request('draft'), [JSON.stringify(save)]);
  const close = (): void => dialog.current?.close();

  return (
    <dialog ref={dialog} aria-labelledby="save-title" onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (saved) close();
          else void request('save');
        }}
      >
        <div class="pane-head">
          <h2 id="save-title">Save as a {as}</h2>
          <IconButton glyph="close" label="Close" onClick={close} />
        </div>
        <div class="choices stack">
          {saved && draft ? (
            <Saved draft={draft} as={as} />
          ) : (
            <>
              <label class="entry">
                <span>{as === 'test' ? 'Name' : 'Description'}</span>
                <input value={name} onInput={(event) => setName(event.currentTarget.value)} />
              </label>
              <label class="entry">
                <span>File</span>
                <input spellcheck={false} value={save.file} onInput={(event) => setFile(event.currentTarget.value)} />
                <span class="hint">in {page.folder}</span>
              </label>
              {as === 'test' ? (
                <Checkbox checked={values} onChange={setValues}>
                  Check values, not only types
                </Checkbox>
              ) : (
                <RoutineOptions tools={page.tools} {...{ rows, selected }} value={choices} onChange={setChoices} />
              )}
            </>
          )}
          <ul class="remarks">
            {draft?.notes.map((note) => (
              <li key={note}>{printable(note)}</li>
            ))}
          </ul>
        </div>
        <Preview text={draft?.text ?? ''} />
        <div class="pane-foot">
          {error && (
            <p class="note failed" role="alert">
              {printable(error)}
            </p>
          )}
          {!saved && (
            <button type="button" class="button" onClick={close}>
              Cancel
            </button>
          )}
          <button type="submit" class="primary">
            {saved ? 'Done' : 'Save'}
          </button>
        </div>
      </form>
    </dialog>
  );
}
