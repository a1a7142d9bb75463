// Expressions that run in the page under test.
import type { Page } from '../../browser/types.ts';
import { ignore, TIMED_OUT, within } from '../../util/async.ts';
import type { Json } from '../../util/json.ts';

/** Generous, since a slow machine must not hide what a page shows. */
export const LOOK_MS = 10_000;

/** The value of an expression. Undefined if the page is busy or gone. */
export async function look(page: Page, expression: string): Promise<Json | undefined> {
  const seen = await within(LOOK_MS, page.evaluate(expression).catch(ignore));
  return seen === TIMED_OUT ? undefined : seen;
}

/** The list that an expression gives. Empty if the page is busy or gone. */
export async function lookForAll<T>(page: Page, expression: string): Promise<T[]> {
  const seen = await look(page, expression);
  return Array.isArray(seen) ? (seen as T[]) : [];
}

export const LABEL_OF = `((element) =>
  (element.getAttribute('aria-label') || element.textContent.trim() || element.title || element.value || '').replace(/\\s+/g, ' ').slice(0, 80))`;

export const DEEP_SEARCH = `const within = (root) => [...root.querySelectorAll('*')].flatMap((element) => [
  element, ...(element.shadowRoot ? within(element.shadowRoot) : []),
  ...(element.contentDocument ? within(element.contentDocument) : []),
]);`;
const SEEN = "globalThis[Symbol.for('webmcp-proof.added')]";

/** Remembers the elements that are added from now on, since a toast may be gone before we look. */
export const WATCH_ELEMENTS = `(() => {
  if (${SEEN}) return void (${SEEN}.length = 0);
  const added = (${SEEN} = []);
  new MutationObserver((changes) => {
    for (const { addedNodes } of changes) for (const node of addedNodes) if (node.nodeType === 1 && added.length < 10000) added.push(node);
  }).observe(document, { childList: true, subtree: true });
})()`;

/** The start tag of an element that bears one of the marks, after that of its parent; or null. */
export const findMarks = (marks: string[]): string => `(() => {
  ${DEEP_SEARCH}
  const marked = (element) => element.matches(${JSON.stringify(marks.flatMap((mark) => [mark, `[${mark}]`]).join())});
  const found = within(document).find(marked) ?? (${SEEN} ?? []).flatMap((node) => [node, ...within(node)]).find(marked);
  const tag = (element) => (element ? element.outerHTML.slice(0, 100).replace(/>.*/s, '>') : '');
  return found ? tag(found.parentElement) + tag(found) : null;
})()`;

/** Submits a tool's form as its user would. False if the form is not found, or its fields are not valid. */
export const submitForm = (toolName: string): string => `(() => {
  ${DEEP_SEARCH}
  const elements = within(document);
  const form = elements.find((element) => element.matches('form') && element.getAttribute('toolname') === ${JSON.stringify(toolName)});
  if (!form) return false;
  const button = elements.find((element) => element.form === form && element.matches('[type=submit], [type=image], button:not([type])'));
  let submitted = false;
  form.getRootNode().addEventListener('submit', () => { submitted = true; }, { capture: true, once: true });
  if (button) button.click();
  else HTMLFormElement.prototype.requestSubmit.call(form);
  return submitted;
})()`;
