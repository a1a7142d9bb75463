// Registers a page's cookies, headers, stored tokens and passwords with the redactor.

import type { StorageState } from '../../config/storage-state.ts';
import type { Redactor } from '../../semantics/redact.ts';
import {
  credentialsIn,
  isCursorName,
  isDoubtfulName,
  looksLikeKey,
  looksRandom,
  storedTexts,
} from '../../semantics/sensitive.ts';
import { decodeComponent } from '../../util/text.ts';
import type { Probes } from '../probe/probes.ts';
import type { Target } from './target.ts';

/** A short value under a plain name is a setting, such as a language, and hiding it would garble every report. */
function learnStored(redactor: Redactor, name: string, value: string, httpOnly = false): void {
  const isSensitive = httpOnly || redactor.isSecretName(name) || isDoubtfulName(name);
  if (!isSensitive && !(value.length >= 12 && /\d/.test(value)) && value.length < 20) return;
  for (const form of new Set([value, decodeComponent(value)])) {
    redactor.addSecret(form);
    learnNested(redactor, name, form);
  }
}

/** A saved log-in exists for its secrets, so any generated value in it is taken for one, except ids and cursors. */
function learnNested(redactor: Redactor, name: string, value: string): void {
  for (const credential of credentialsIn(name, value)) redactor.addSecret(credential);
  for (const [path, text] of storedTexts(value, [name])) {
    const key = path.at(-1) ?? '';
    const isGenerated = looksLikeKey(text) && !/ids?$/i.test(key) && !isCursorName(key);
    if (isGenerated || (redactor.isSecretPath(path) && looksRandom(text, 8))) redactor.addSecret(text);
  }
}

/** An IndexedDB record. Playwright encodes an object's entries as `{k, v}`, or as neighbours in a list. */
function learnRecord(redactor: Redactor, value: unknown): void {
  if (typeof value !== 'object' || !value) return;
  const entries = Object.entries(value);
  const inPairs = Array.isArray(value) ? value[0] === 'o' : /^(k|key|keyEncoded)$/.test(entries[0]?.[0] ?? '');
  for (const [at, [key, member]] of entries.entries()) {
    if (typeof member === 'string') redactor.learn([{ [key]: member }, inPairs && { [member]: entries[at + 1]?.[1] }]);
    else learnRecord(redactor, member);
  }
}

export function learnState(redactor: Redactor, { cookies, origins }: StorageState): void {
  for (const { name, value, httpOnly } of cookies) learnStored(redactor, name, value, httpOnly);
  for (const { name, value } of origins.flatMap(({ localStorage }) => localStorage)) {
    if (redactor.isSecretName(name) || isDoubtfulName(name)) redactor.addSecret(value);
    learnNested(redactor, name, value);
  }
  const stores = origins.flatMap(({ indexedDB = [] }) => indexedDB).flatMap((database) => database.stores);
  for (const { records } of stores) learnRecord(redactor, records);
}

export function learnHeaders(redactor: Redactor, headers: Record<string, string>): void {
  for (const [name, value] of Object.entries(headers)) {
    if (/^set-cookie$/i.test(name)) {
      for (const [, key = '', stored = '', rest = ''] of value.matchAll(/^\s*([^=;\n]*)=([^;\n]*)(.*)/gm)) {
        learnStored(redactor, key, stored, /httponly/i.test(rest));
      }
    } else if (/^cookie$/i.test(name)) {
      for (const [, key = '', stored = ''] of value.matchAll(/([^=; ]+)=([^;]*)/g)) learnStored(redactor, key, stored);
    } else if (!/^(access-control|sec)-/i.test(name) && redactor.isSecretName(name)) redactor.addSecret(value);
  }
}

export function watchHeaders(redactor: Redactor, { session }: Target): void {
  session.on('Network.requestWillBeSent', ({ request }) => {
    learnHeaders(redactor, request.headers);
    // Whole: a record keeps only the start of a body.
    redactor.learn(request.postData?.slice(0, 100_000));
  });
  session.on('Network.requestWillBeSentExtraInfo', ({ headers }) => learnHeaders(redactor, headers));
  session.on('Network.responseReceivedExtraInfo', ({ headers }) => learnHeaders(redactor, headers));
}

/** What is typed into a password field, and credentials that the page stores. */
export function watchPageSecrets(redactor: Redactor, probes: Probes): void {
  probes.reports.on((report) => {
    if (report.type === 'storage') {
      for (const { key, after } of report.entries)
        for (const credential of credentialsIn(key, after ?? null)) redactor.addSecret(credential);
    }
    if (report.type !== 'password') return;
    redactor.addName(report.name);
    redactor.addSecret(report.value);
  });
}
