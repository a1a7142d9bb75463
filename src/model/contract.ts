// What callers rely on about a site's tools. Contracts and routines store it.
import type { JsonObject } from '../util/json.ts';

/** Stands in a file for the origin of the base URL, whatever that is today. */
export const BASE = 'base';

export interface ToolContract {
  name: string;
  origin: string;
  kind: 'script' | 'form';
  title?: string;
  description: string;
  annotations: Record<string, boolean>;
  inputSchema: JsonObject;
  outputSchema?: JsonObject;
}

/** A page, or a state of one that setup steps reach. */
export interface ContractPage {
  name: string;
  /** Absolute, or a path under the base URL. */
  url: string;
  /** One of the config's states, whose steps run before `setup`. */
  state?: string;
  /** As written, so that saving again changes nothing. */
  setup?: JsonObject[];
}

export interface ContractTool extends ToolContract {
  /** The other origins that may call a script tool. Absent means not recorded, as in older files. */
  exposedTo?: string[];
  /** The pages that offer it in this form; absent when all do. */
  pages?: string[];
}

export interface Contract {
  pages: ContractPage[];
  tools: ContractTool[];
}
