/** Moves the focus to a neighbour among the elements that fit `selector`. */
function step(selector: string, from: Element | null, by: number): void {
  const all = [...document.querySelectorAll<HTMLElement>(selector)];
  const at = all.findIndex((each) => each.closest('.item') === from?.closest('.item'));
  all[at < 0 ? 0 : at + by]?.focus();
}

/** `/` goes to the search field; `j` and `k`, or the arrows on a row, go from row to row. */
export function onShortcut(event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, altKey } = event;
  const target = event.target as HTMLElement;
  if (ctrlKey || metaKey || altKey) return;
  const typing = target instanceof HTMLInputElement;
  const arrows = typing || target.matches('.item-head');
  if (key === '/' && !typing) document.querySelector<HTMLInputElement>('input[type=search]')?.select();
  else if ((key === 'j' && !typing) || (key === 'ArrowDown' && arrows)) step('.item-head', target, 1);
  else if ((key === 'k' && !typing) || (key === 'ArrowUp' && arrows)) step('.item-head', target, -1);
  else return;
  event.preventDefault();
}
