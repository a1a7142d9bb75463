// Controls, and the marks that reorder text: either lets a page rewrite what a terminal shows.
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the purpose
const UNPRINTABLE = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;
// A CI runner takes a line that starts with `::`, or holds `##[` or `##vso[`, for an order.
const RUNNER_COMMAND = /:(?=:)(?<=^[ \t]*:)|#(?=(?:vso)?\[)(?<=##)/gm;

const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text from a page, a model or a user, made safe for a terminal. Tabs and line feeds stay. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNPRINTABLE, escaped).replace(RUNNER_COMMAND, escaped);
}

/** Like `printable`, on one line. */
export function oneLine(text: string): string {
  return printable(text.replace(/(?:\r?\n|\t)+ */g, ' '));
}

export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** A value as a message quotes it. */
export function show(value: unknown, length = 200): string {
  return value === undefined ? 'nothing' : truncate(JSON.stringify(value), length);
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? noun : nouns}`;
}

export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(1))} s`;
}

export function indent(text: string, spaces = 2): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces));
}

/** The first few names, and how many more there are. */
export function listOf(names: readonly string[], most = 20): string {
  const rest = names.length - most;
  return names.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** A command line that a person can paste into a POSIX shell or PowerShell. */
export function commandLine(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');
}
