import { stringify } from 'yaml';

/** YAML that reads well in a review: no aliases, and no folded lines. */
export function yamlText(value: object): string {
  return stringify(value, { aliasDuplicateObjects: false, lineWidth: 0 });
}
