import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { LoggedCall, PageState } from '../../inspector/messages.ts';
import type { Tool } from '../../model/records.ts';
import { printable } from '../../util/text.ts';
import { Guarded, ThemeButton } from '../report/parts.tsx';
import * as connection from './connection.ts';
import { acceptDialogs, disconnected, errorMessage, loadPage, useStore } from './connection.ts';
import { Live } from './live.tsx';
import { Log } from './log.tsx';
import { Checkbox, focus, IconButton, isRedacted } from './parts.tsx';
import { Runner } from './runner.tsx';
import { keyOf, Tools } from './tools.tsx';

const SHORTCUTS: Record<string, string> = {
  '/': '.tools input',
  t: '.tool[tabindex="0"]',
  l: '.row-head',
  v: '.screen',
  g: '.address input',
};

function onShortcut(event: KeyboardEvent): void {
  const busy = (event.target as HTMLElement).closest('input:not([type=checkbox]), textarea, select, dialog, .screen');
  if (busy || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(SHORTCUTS, event.key)) return;
  event.preventDefault();
  focus(SHORTCUTS[event.key] as string);
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.select();
}

function Bar({ page }: { page: PageState }): VNode {
  const [typed, setTyped] = useState<string>();
  const [loading, setLoading] = useState(false);
  const accepts = useStore(acceptDialogs);
  const go = async (url?: string): Promise<void> => {
    setLoading(true);
    // "localhost:3000" would be read as a scheme.
    const absolute = url?.trim().replace(/^(?=(localhost|\d+(\.\d+){3})\b)/, 'http://');
    if (await loadPage(absolute === undefined ? { op: 'reload' } : { op: 'goto', url: absolute })) setTyped(undefined);
    setLoading(false);
  };
  return (
    <header class="bar">
      <h1>
        webmcp-proof <span>inspector</span>
      </h1>
      <form
        class="address"
        aria-busy={loading}
        onSubmit={(event) => {
          event.preventDefault();
          void go(typed);
        }}
      >
        <IconButton glyph="reload" label="Reload the page" onClick={() => go()} />
        <input
          aria-label="Address"
          spellcheck={false}
          value={typed ?? page.url}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={(event) => event.key === 'Escape' && setTyped(undefined)}
        />
        {page.session && <span class="tag">session {page.session}</span>}
      </form>
      <Checkbox
        checked={accepts}
        onChange={(value) => acceptDialogs.set(value)}
        hint="Accept the page's confirm() and prompt() dialogs"
      >
        Accept dialogs
      </Checkbox>
      <ThemeButton />
    </header>
  );
}

function Notices({ closed }: { closed?: string }): VNode {
  const [stopped, problem] = [useStore(disconnected), useStore(errorMessage)];
  const fatal = stopped || (closed && `${closed.replace(/\. .*/, '.')} Reload to open it again.`);
  return (
    <div class="notices" role="alert">
      {fatal && <p class="note failed">{fatal}</p>}
      {problem && (
        <p class="note error">
          <span class="grow">{printable(problem)}</span>
          <IconButton glyph="close" label="Dismiss" onClick={() => errorMessage.set('')} />
        </p>
      )}
    </div>
  );
}

function Workbench({ page }: { page: PageState }): VNode {
  const rows = useStore(connection.rows);
  const [chosen, setChosen] = useState<Pick<Tool, 'name' | 'frameId'>>();
  const [inputs, setInputs] = useState<Record<string, string>>({});
  const [large, setLarge] = useState(false);
  // A reload gives frames new ids, and must not lose the choice.
  const named = page.tools.filter(({ name }) => name === chosen?.name);
  const tool = named.find(({ frameId }) => frameId === chosen?.frameId) ?? named[0];
  // No other tool ever takes the place of one that has gone, since Run would then do something else.
  if (!chosen && page.tools[0]) setChosen(page.tools[0]);
  const calls = rows.flatMap((row) => (row.type === 'call' ? [row.call] : []));
  const setInput = (name: string, text: string): void => setInputs((all) => ({ ...all, [`of ${name}`]: text }));
  const edit = ({ toolName, frameId, input }: LoggedCall): void => {
    setChosen({ name: toolName, frameId });
    // The log has no secret, so its field is left empty.
    const text = JSON.stringify(input, (_, value) => (isRedacted(value) ? undefined : value), 2);
    setInput(toolName, text);
    if (text !== JSON.stringify(input, null, 2))
      errorMessage.set('Secrets are left out of the input. Enter them again.');
    setLarge(false);
    requestAnimationFrame(() => focus('.runner :is(input, select, textarea, .primary)'));
  };
  return (
    <main class={large ? 'large' : ''}>
      <Tools page={page} calls={calls} current={tool} onChoose={setChosen} />
      <section class="runner" aria-label="Run a tool">
        {tool ? (
          <Guarded key={keyOf(tool)}>
            <Runner
              tool={tool}
              calls={calls}
              text={inputs[`of ${tool.name}`] ?? '{}'}
              onText={(text) => setInput(tool.name, text)}
            />
          </Guarded>
        ) : (
          <p class="empty">
            <b>
              {page.tools.length
                ? `${printable(chosen?.name ?? '')} is no longer registered`
                : 'This page has no tools'}
            </b>
            {page.tools.length ? 'Choose another tool.' : 'They appear here as soon as it registers them.'}
          </p>
        )}
      </section>
      <Live
        waiting={calls.findLast(({ status }) => status === 'awaiting_user')?.toolName}
        large={large}
        onLarge={setLarge}
      />
      <Log page={page} rows={rows} onEdit={edit} />
    </main>
  );
}

export function App(): VNode {
  const page = useStore(connection.page);
  useEffect(() => {
    addEventListener('keydown', onShortcut);
    return () => removeEventListener('keydown', onShortcut);
  }, []);
  return (
    <>
      {page && <Bar page={page} />}
      <Notices closed={page?.closed} />
      {page && <Workbench page={page} />}
    </>
  );
}
