// The URLs that a page leads to, and which of them are safe to open.
import type { Page } from '../../browser/types.ts';
import type { CallRecord } from '../../model/records.ts';
import { classifyRequest, isCertainRead, type RouteRules } from '../../semantics/request-class.ts';
import { groupBy } from '../../util/group.ts';
import { decodeComponent } from '../../util/text.ts';
import { phraseOf } from '../../util/words.ts';
import { DEEP_SEARCH, LABEL_OF, lookForAll } from '../probing/page-scripts.ts';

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
    label: ${LABEL_OF}(element),
    marked: element.matches(${JSON.stringify(ACTING_ELEMENT)}),
  }));
})()`;

export const labelLogsOut = (label: string): boolean => LOG_OUT.test(phraseOf(label));

/** A long label is a title, such as "How to cancel an order". */
export function labelActs(label: string): boolean {
  const phrase = phraseOf(label);
  return labelLogsOut(label) || (phrase.split(' ').length <= 4 && ACTION.exec(phrase)?.index === 0);
}

export function isUnsafeUrl(url: string, routes: RouteRules): boolean {
  const { pathname, search, searchParams, hash } = new URL(url);
  if (!isCertainRead(classifyRequest({ method: 'GET', url }, routes))) return true;
  const parts = `${pathname}/${search}/${hash}`
    .split(/[/?&=#]/)
    .map((part) => decodeComponent(part).replace(/\.\w+$/, ''));
  return parts.some(labelActs) || [...searchParams.keys()].some((name) => ACTING_PARAMETER.test(name));
}

interface Anchor {
  url: string;
  label: string;
  /** It matches `ACTING_ELEMENT`. */
  marked: boolean;
}

/** Equal for URLs that differ only in the ids of their path. */
const routeOf = ({ url }: Anchor): string => url.replace(/(?<=^\w+:\/\/[^/]*\/(?:[^?]*\/)?)[^/?#]*\d[^/?#]*/g, '*');
const countUrls = (anchors: Anchor[]): number => new Set(anchors.map(({ url }) => url)).size;
const LEAST_PLAIN_LINKS = 3;

/** A route does the same for every id. Where most of its links are plain, "Clear 4K Webcam" is a name too. */
export function classifyLinks(anchors: Anchor[]): Link[] {
  const commands = new Set(
    groupBy(anchors, routeOf).flatMap(([, sameRoute]) => {
      const worded = sameRoute.filter(({ label }) => labelActs(label));
      const plain = countUrls(sameRoute) - countUrls(worded);
      const areNames = plain >= LEAST_PLAIN_LINKS && plain > countUrls(worded);
      return worded.filter(({ label }) => !areNames || labelLogsOut(label));
    }),
  );
  return anchors.map((anchor) => ({ url: anchor.url, acts: anchor.marked || commands.has(anchor) }));
}

export const readLinks = async (page: Page): Promise<Link[]> => classifyLinks(await lookForAll<Anchor>(page, LINKS));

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
