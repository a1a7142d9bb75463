import type { VNode } from 'preact';
import type { ShownAgent, SiteMapTable } from '../../model/section.ts';
import { plural } from '../../util/text.ts';
import { Block, Mark } from './parts.tsx';

export function SiteMap({ map: { pages, tools } }: { map: SiteMapTable }): VNode {
  const exercised = tools.filter(({ coverage }) => coverage === 'exercised').length;
  const share = tools.some(({ coverage }) => coverage)
    ? `${exercised} of ${plural(tools.length, 'tool')} exercised, `
    : '';
  return (
    <Block title={`Site map: ${share}${plural(pages.length, 'page')}`}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard */}
      <div class="card site-map" tabIndex={0}>
        <table>
          <thead>
            <tr>
              <th scope="col">Tool</th>
              <th scope="col">Coverage</th>
              {pages.map((page, at) => (
                <th key={at} scope="col" class="page">
                  {page}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {tools.map(({ name, coverage, look, reason, on }, row) => (
              <tr key={row}>
                <th scope="row">
                  <code>{name}</code>
                </th>
                <td class="coverage">
                  <span class={`tag ${look}`}>{coverage ?? 'not recorded'}</span> <span class="muted">{reason}</span>
                </td>
                {pages.map((_, at) => (
                  <td key={at}>
                    {on.includes(at) && <span class={`offered ${look}`} role="img" aria-label="offered" />}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Block>
  );
}

export function Agents({ agents }: { agents: ShownAgent[] }): VNode {
  return (
    <Block title="Agents, as their known limits predict">
      <ul class="items">
        {agents.map(({ title, verdict, look, budgets, reasons }) => (
          <li key={title} class="agent">
            <Mark status={look} label={verdict} />
            <div class="stack">
              <p class="title">
                <span class="name">{title}</span>
                <span class={`tag ${look}`}>{verdict}</span>
                <span class="muted">{budgets}</span>
              </p>
              {reasons.map(({ text, fix, source }) => (
                <p key={text}>
                  {text} <b>Fix:</b> {fix} <span class="muted">({source})</span>
                </p>
              ))}
            </div>
          </li>
        ))}
      </ul>
    </Block>
  );
}
