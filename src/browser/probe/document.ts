import type { PageChanges } from '../../model/records.ts';
import type { Kit } from './kit.ts';

/** Reports how the document changes while a call runs and just after, leaving out what changes by itself. */
export function watchDocument(kit: Kit): void {
  if (typeof document === 'undefined') return;
  // A page may declare its own Map or Text.
  const [NativeMap, NativeSet] = [Map, Set];
  const isText = (node: Node): boolean => node.nodeType === 3;
  const { now } = Date;
  /** A little more than DEFAULTS.lateWriteMs; a part of the probe can import nothing. */
  const afterAnswerMs = 1_300;
  /** Nodes that one report describes. A larger change is marked as cut short. */
  const mostNodes = 5_000;
  const frameMs = 16;
  let startedAt = 0;
  let reportUntil = 0;
  let wasRunning = false;
  /** How often an element's text or attributes changed while no call ran: a clock, a progress bar. */
  const idleChanges = new WeakMap<Node, number>();

  const ownerOf = ({ type, target }: MutationRecord): Node =>
    type === 'characterData' ? (target.parentNode ?? target) : target;
  const addsNoElement = ({ addedNodes, removedNodes }: MutationRecord): boolean =>
    [...addedNodes, ...removedNodes].every(isText);
  const isCode = (node: Node | null): boolean => /^(script|style|link|meta)$/i.test(node?.nodeName ?? '');
  const short = (text: string | null): string => (text ?? '').replace(/\s+/g, ' ').trim().slice(0, 1_000);
  const attribute = (element: Element, name: string): string | null =>
    Element.prototype.getAttribute.call(element, name);
  const label = (element: Element): string => {
    const id = attribute(element, 'id');
    return element.localName + (id ? `#${id}` : '');
  };

  const describe = (records: MutationRecord[]): PageChanges => {
    const changes: PageChanges = { added: [], removed: [], attributes: [] };
    const [added, removed] = [new NativeSet<Node>(), new NativeSet<Node>()];
    const collect = (node: Node, into: Set<Node>): void => {
      if (into.size >= mostNodes) changes.truncated = true;
      if (into.size >= mostNodes || into.has(node) || isCode(node)) return;
      into.add(node);
      if (isText(node)) return;
      for (let child = node.firstChild; child; child = child.nextSibling) collect(child, into);
      const { shadowRoot } = node as Element;
      if (shadowRoot) collect(shadowRoot, into);
    };
    const oldTexts = new NativeMap<Node, string | null>();
    const oldAttributes = new NativeMap<Element, Map<string, string | null>>();
    for (const { target, type, addedNodes, removedNodes, attributeName, oldValue } of records) {
      if (isCode(target) || isCode(target.parentNode)) continue;
      for (const node of addedNodes) collect(node, added);
      for (const node of removedNodes) collect(node, removed);
      if (type === 'characterData' && !oldTexts.has(target)) oldTexts.set(target, oldValue);
      if (attributeName === null) continue;
      const old = oldAttributes.get(target as Element) ?? new NativeMap();
      if (!old.has(attributeName)) oldAttributes.set(target as Element, old.set(attributeName, oldValue));
    }
    const show = (node: Node, text = node.nodeValue): string =>
      node.nodeType === 1 ? `<${(node as Element).localName}>` : isText(node) ? short(text) : '';
    for (const node of added) changes.added.push(show(node));
    for (const node of removed) changes.removed.push(show(node));
    for (const [node, old] of oldTexts) {
      if (added.has(node)) continue;
      changes.added.push(show(node));
      changes.removed.push(show(node, old));
    }
    for (const [element, old] of oldAttributes) {
      // React copies what is typed into the `value` attribute.
      const isSecret = /^(password|hidden)$/.test(attribute(element, 'type') ?? '');
      for (const [name, before] of added.has(element) ? [] : old) {
        const after = attribute(element, name);
        if (before === after || (isSecret && name === 'value')) continue;
        changes.attributes.push({
          element: label(element),
          name,
          before: before && short(before),
          after: after && short(after),
        });
      }
    }
    return changes;
  };

  const onMutations = (records: MutationRecord[]): void => {
    const { calls, timer } = kit.cause;
    // An animation loop also draws what a tool changed, so only slower timers are known to be the page's own.
    const isOwnTimer = !calls.length && timer && timer.bornAt < startedAt && timer.delay > frameMs;
    if (isOwnTimer || (!kit.running && now() > reportUntil)) {
      if (document.readyState !== 'complete') return;
      for (const owner of new NativeSet(records.filter(addsNoElement).map(ownerOf)))
        idleChanges.set(owner, (idleChanges.get(owner) ?? 0) + 1);
      return;
    }
    const isRestless = (record: MutationRecord): boolean =>
      !calls.length && (idleChanges.get(ownerOf(record)) ?? 0) > 2 && addsNoElement(record);
    const caused = records.filter((record) => !isRestless(record));
    if (caused.length) kit.report({ type: 'document', calls, ...describe(caused) });
  };
  const observer = new MutationObserver(onMutations);
  const observe = (root: Node): void =>
    observer.observe(root, { subtree: true, childList: true, characterDataOldValue: true, attributeOldValue: true });
  kit.wrap(kit.prototypeOf('Element'), 'attachShadow', (call, args) => {
    const root = call(...args) as ShadowRoot;
    observe(root);
    return root;
  });

  // Not from the start: the parser's work would all be recorded, for nothing.
  addEventListener('DOMContentLoaded', () => observe(document));
  const start = (): void => {
    observe(document);
    wasRunning = kit.running > 0;
    if (kit.running < 2) startedAt = now();
    reportUntil = now() + afterAnswerMs;
  };
  kit.beforeCall.push(start);
  kit.beforeForm.push(start);
  addEventListener('submit', start, true);
  kit.afterCall.push(() => {
    if (wasRunning) reportUntil = now() + afterAnswerMs;
    wasRunning = kit.running > 0;
  });
}
