// The URLs that a page leads to, and which of them are safe to open.
import type { Page } from '../../browser/types.ts';
import type { CallRecord } from '../../model/records.ts';
import { classifyRequest, isCertainRead, type RouteRules } from '../../semantics/request-class.ts';
import { decodeComponent } from '../../util/text.ts';
import { phraseOf } from '../../util/words.ts';
import { DEEP_SEARCH, look } from '../probing/page-scripts.ts';

export interface Link {
  url: string;
  /** Its markup or its text says that it acts instead of leading to a page. */
  acts?: boolean;
}

/** A word list can only keep a link from being followed. Every write is blocked regardless, but a GET is sent. */
const LOG_OUT =
  /\b((log|sign) ?(out|off)|end ?session|abmeld\w*|ausloggen|d[eé]connexion|d[eé]connecter|cerrar sesi[oó]n|salir|sair|esci|uitloggen|wyloguj|logga ut)\b|выйти|выход|ログアウト|退出|登出|注销|로그아웃/;
const ACTION =
  /\b(delete|destroy|remove|cancel|unsubscribe|revoke|deactivate|disable|reset|clear|empty|purge|approve|reject|accept|decline|confirm|toggle|vote|upvote|like|follow|unfollow|mark|impersonate|add to|buy now|löschen|entfernen|supprimer|eliminar|borrar|excluir)\b|удалить|削除|删除|삭제/;
/** Only a request that changes something needs protection against forgery. */
const ACTING_PARAMETER = /csrf|xsrf|nonce|token|sesskey|^sig(nature)?$|^(_?method|action|do|cmd|op)$/i;

/** Frameworks turn a link with one of these attributes into a write. */
export const ACTING_ELEMENT =
  '[data-method], [data-turbo-method], [data-confirm], [data-turbo-confirm], [hx-post], [hx-put], [hx-patch], [hx-delete], [hx-confirm], [onclick*=confirm]';

const LINKS = `(() => {
  ${DEEP_SEARCH}
  return within(document).filter((element) => element.matches('a[href]:not([download]), area[href]')).slice(0, 2000).map((element) => ({
    url: URL.parse(element.getAttribute('href'), element.baseURI)?.href ?? '',
    label: (element.getAttribute('aria-label') || element.textContent.trim() || element.title || '').slice(0, 80),
    marked: element.matches(${JSON.stringify(ACTING_ELEMENT)}),
  }));
})()`;

/** A long label is a title, such as "How to cancel an order". */
export function labelActs(label: string): boolean {
  const phrase = phraseOf(label);
  return LOG_OUT.test(phrase) || (phrase.split(' ').length <= 4 && ACTION.exec(phrase)?.index === 0);
}

export function isUnsafeUrl(url: string, routes: RouteRules): boolean {
  const { pathname, search, searchParams, hash } = new URL(url);
  if (!isCertainRead(classifyRequest({ method: 'GET', url }, routes))) return true;
  const parts = `${pathname}/${search}/${hash}`
    .split(/[/?&=#]/)
    .map((part) => decodeComponent(part).replace(/\.\w+$/, ''));
  return parts.some(labelActs) || [...searchParams.keys()].some((name) => ACTING_PARAMETER.test(name));
}

export async function readLinks(page: Page): Promise<Link[]> {
  const found = await look(page, LINKS);
  const links = (Array.isArray(found) ? found : []) as { url: string; label: string; marked: boolean }[];
  return links.map(({ url, label, marked }) => ({ url, acts: marked || labelActs(label) }));
}

const MOST_LINKS_PER_ANSWER = 20;

/** The URLs and absolute paths in a tool's answer. */
export function linksInAnswer({ value }: CallRecord, base: string): Link[] {
  const text = JSON.stringify(value).slice(0, 50_000);
  const found = text.match(/https?:\/\/[^\s"'<>\\)]+|(?<=["\s(])\/[\w#][^\s"'<>\\)]*/g) ?? [];
  return found.slice(0, MOST_LINKS_PER_ANSWER).flatMap((each) => {
    const url = URL.parse(each.replace(/[.,;:]$/, ''), base)?.href;
    return url ? [{ url }] : [];
  });
}
