export interface Met {
  /** Ways to name it, best first. The last is its place in the document. */
  selectors: string[];
  kind: 'text' | 'select' | 'checkbox' | 'frame' | 'other';
  /** A field's name and value. A password's value is left out. */
  name: string;
  value?: string | boolean;
  options?: { value: string; label: string; selected: boolean }[];
}

/** Runs in the page, so it uses nothing from outside itself. Without a point it gives the focused element. */
export function elementAt(point: { x: number; y: number } | undefined): Element | null {
  const within = (root: Document | ShadowRoot): Element | null =>
    point ? root.elementFromPoint(point.x, point.y) : root.activeElement;
  let element = within(document);
  while (element?.shadowRoot) {
    const inner = within(element.shadowRoot);
    if (!inner || inner === element) break;
    element = inner;
  }
  if (!point) return element === document.body ? null : element;
  return element?.closest('button, a[href], input, select, textarea, summary, label, [role=button]') ?? element;
}

/** Runs in the page, like `elementAt`. */
export function describeElement(element: Element): Met {
  const tag = CSS.escape(element.localName);
  const { type = '', name = '', value, checked, autocomplete = '' } = element as HTMLInputElement;
  const attribute = (key: string): string[] =>
    element.getAttribute(key) ? [`[${key}=${JSON.stringify(element.getAttribute(key))}]`] : [];
  const text = (element.textContent ?? '').replace(/\s+/g, ' ').trim();
  const label = element.getAttribute('aria-label') ?? (tag === 'input' ? value : text);
  const role = tag === 'a' ? 'link' : tag === 'button' || /^(submit|button)$/.test(type) ? 'button' : undefined;
  const isField = !role && /^(input|select|textarea)$/.test(tag);

  let place = '';
  for (let at: Element | undefined = element; at && at !== document.documentElement; ) {
    const { localName, parentNode }: Element = at;
    const twins = [...(parentNode?.children ?? [])].filter((each) => each.localName === localName);
    place = `${CSS.escape(localName)}${twins.length > 1 ? `:nth-of-type(${twins.indexOf(at) + 1})` : ''}${place}`;
    at = parentNode instanceof ShadowRoot ? parentNode.host : (at.parentElement ?? undefined);
    if (at && at !== document.documentElement) place = `${parentNode instanceof ShadowRoot ? ' ' : ' > '}${place}`;
  }
  const id = element.getAttribute('id') ?? '';
  const selectors = [
    ...attribute('data-testid'),
    // An id with digits or punctuation was probably made by a framework, for this load only.
    ...(/^[a-z][a-z_-]*\d?$/i.test(id) ? [`#${id}`] : []),
    ...(role && label && label.length <= 60 ? [`role=${role}[name=${JSON.stringify(label)}]`] : []),
    ...attribute('name').flatMap((named) => [
      tag + named,
      ...(type === 'radio' ? [tag + named + attribute('value')] : []),
    ]),
    ...[...attribute('aria-label'), ...attribute('placeholder')].map((each) => tag + each),
    ...(!isField && text && text.length <= 40 ? [`text=${JSON.stringify(text)}`] : []),
    place || 'html',
  ];

  const met = { selectors, name: typeof name === 'string' && name ? name : id };
  if (/^i?frame$/.test(tag)) return { ...met, kind: 'frame' };
  if (element instanceof HTMLSelectElement && !element.multiple && !element.disabled) {
    const options = [...element.options].filter(({ disabled }) => !disabled);
    const shown = options.map(({ value, label, selected }) => ({ value, label, selected }));
    return { ...met, kind: 'select', value, options: shown };
  }
  if (isField && type === 'checkbox') return { ...met, kind: 'checkbox', value: checked };
  if (isField && tag !== 'select' && !/^(radio|file|reset|image)$/.test(type)) {
    const isSecret = type === 'password' || /password|one-time-code|cc-(number|csc)/.test(autocomplete);
    return { ...met, kind: 'text', value: isSecret ? undefined : value };
  }
  return { ...met, kind: 'other' };
}
