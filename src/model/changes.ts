/** What a change does to a caller that works today. */
export type Level = 'breaking' | 'review' | 'safe';

/** Every kind of change, and its level. docs/contracts.md lists them. */
export const LEVELS = {
  tool_removed: 'breaking',
  origin_changed: 'breaking',
  no_longer_read_only: 'breaking',
  now_autosubmits: 'breaking',
  input_removed: 'breaking',
  input_required: 'breaking',
  type_narrowed: 'breaking',
  range_narrowed: 'breaking',
  option_removed: 'breaking',
  output_removed: 'breaking',
  exposure_removed: 'breaking',
  exposure_added: 'review',
  description_changed: 'review',
  default_changed: 'review',
  annotation_changed: 'review',
  kind_changed: 'review',
  output_changed: 'review',
  undeclared_refused: 'review',
  page_removed: 'review',
  undecidable: 'review',
  tool_added: 'safe',
  input_added: 'safe',
  input_optional: 'safe',
  type_widened: 'safe',
  range_widened: 'safe',
  option_added: 'safe',
  output_added: 'safe',
} as const satisfies Record<string, Level>;

export type ChangeKind = keyof typeof LEVELS;

export interface Change {
  tool: string;
  kind: ChangeKind;
  level: Level;
  /** The field, like `seats[].name`, if the change is about one. */
  path?: string;
  message: string;
  /** Where it shows, if the contract covers several pages. */
  pages?: string[];
}
