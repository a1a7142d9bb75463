import type { ComponentChildren, VNode } from 'preact';
import type { Item } from '../../model/section.ts';
import { Icon, Mark } from './parts.tsx';

interface Props {
  item: Item;
  /** Undefined if there is nothing to open. */
  open: boolean | undefined;
  onToggle(): void;
  children: ComponentChildren;
}

export function ItemHead({ item, open, onToggle, children }: Props): VNode {
  const { name, status, look = status, label, place, message } = item;
  return (
    <button type="button" class="item-head" aria-expanded={open} aria-disabled={open === undefined} onClick={onToggle}>
      <Mark status={look} label={label} />
      <span class="title">
        <span class="name">{name}</span>
        {label && <span class={`tag ${look}`}>{label}</span>}
        {place && <span class="place">{place}</span>}
      </span>
      {children}
      <Icon name="chevron" />
      {message && <span class="message">{message}</span>}
    </button>
  );
}
