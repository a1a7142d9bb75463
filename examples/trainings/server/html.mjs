/** Text that is HTML already. */
export class Markup {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }
}

/** @type {(value: unknown) => string} */
function render(value) {
  if (value instanceof Markup) return value.text;
  if (Array.isArray(value)) return value.map(render).join('');
  if (value === false || value === undefined) return '';
  return String(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * A template tag that escapes every value but its own results.
 * @param {TemplateStringsArray} parts
 * @param {unknown[]} values
 * @returns {Markup}
 */
export function html(parts, ...values) {
  return new Markup(String.raw({ raw: parts }, ...values.map(render)));
}
