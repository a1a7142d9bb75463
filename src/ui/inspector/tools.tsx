import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { type LoggedCall, type PageState, wasSent } from '../../inspector/messages.ts';
import type { Tool } from '../../model/records.ts';
import { plural, printable } from '../../util/text.ts';
import { Search } from '../report/parts.tsx';
import { arrowKeys, escapeInvisible, focus } from './parts.tsx';
import { labelOf } from './status.tsx';

export const keyOf = ({ name, frameId }: Tool): string => `${frameId} ${name}`;

const onArrow = arrowKeys('.tool', (to) => to.click());

function Counts({ calls }: { calls: LoggedCall[] }): VNode | null {
  const sent = calls.filter(({ status }) => wasSent(status));
  const failed = sent.filter((call) => labelOf(call).tone === 'failed').length;
  if (!sent.length) return null;
  const words = `${plural(sent.length, 'call')}${failed ? `, ${failed} failed` : ''}`;
  return (
    <span class={`tag count ${failed ? 'failed' : ''}`} role="img" aria-label={words} title={words}>
      {sent.length}
    </span>
  );
}

export function Tools(props: {
  page: PageState;
  calls: LoggedCall[];
  current?: Tool;
  onChoose(tool: Tool): void;
}): VNode {
  const { page, calls, current, onChoose } = props;
  const [query, setQuery] = useState('');
  const shown = page.tools.filter(({ name, description }) =>
    `${name} ${description}`.toLowerCase().includes(query.trim().toLowerCase()),
  );
  const tabStop = current && shown.includes(current) ? current : shown[0];
  const toFirst = (event: KeyboardEvent): void => {
    if ((event.key !== 'Enter' && event.key !== 'ArrowDown') || !shown[0]) return;
    event.preventDefault();
    onChoose(shown[0]);
    focus('.tool');
  };
  return (
    <nav class="tools" aria-label="Tools">
      <div class="pane-head">
        <h2>Tools</h2>
        <span class="muted">{page.tools.length}</span>
        <Search
          label="Find a tool"
          placeholder="Find"
          shortcut="/"
          value={query}
          onChange={setQuery}
          onKeyDown={toFirst}
        />
      </div>
      <div class="scroll">
        <ul>
          {shown.map((tool) => (
            <li key={keyOf(tool)}>
              <button
                type="button"
                class="tool"
                aria-current={tool === current}
                tabIndex={tool === tabStop ? 0 : -1}
                onClick={() => onChoose(tool)}
                onKeyDown={onArrow}
              >
                <code>{escapeInvisible(tool.name)}</code>
                {tool.kind === 'form' && <span class="tag">form</span>}
                <Counts calls={calls.filter(({ toolName }) => toolName === tool.name)} />
                <span class="about">{escapeInvisible(tool.description.slice(0, 200))}</span>
              </button>
            </li>
          ))}
        </ul>
        {query && !shown.length && <p class="empty">No tools match.</p>}
        {page.diagnostics.map(({ message }) => (
          <p key={message} class="note error">
            {printable(message)}
          </p>
        ))}
      </div>
      <p class="browser">{page.browser}</p>
    </nav>
  );
}
