// What exploring a site yields: its pages and states, and what was seen of each tool.
import type { Page } from '../browser/types.ts';
import type { Tool } from '../model/records.ts';
import type { JsonObject } from '../util/json.ts';
import type { Audit, Observation, Subject } from './audit.ts';

/** A fresh page, with every write blocked, on which a tool's recipe has run up to the tool's own call. */
export interface PreparedTool {
  page: Page;
  /** As this page has it. */
  tool: Tool;
  /** The recipe's input with this page's ids. Without a recipe, the first valid input that was tried. */
  input: JsonObject;
  /** Calls the tool as a probe does, with `input` by default. For anything else use `page.start`. */
  call(input?: JsonObject): Promise<Observation>;
}

/** Runs experiments on one page of the map, for as long as the harness is open. Each gets a context of its own. */
export interface Lab {
  /**
   * The page once it has loaded and its state's steps have run, with every write blocked. `beforeLoad` can
   * subscribe to its events first.
   */
  withPage<T>(use: (page: Page) => Promise<T>, beforeLoad?: (page: Page) => void | Promise<void>): Promise<T>;
  /** Throws `webmcp_tool_not_found` if the tool does not appear again. */
  withTool<T>(subject: Subject, use: (prepared: PreparedTool) => Promise<T>): Promise<T>;
}

/** One page in one state. A tool that several pages declare alike is a subject of the first only. */
export interface MappedPage extends Audit {
  /** As the user wrote it; for a discovered page, written in the same way. Commands accept it. */
  name: string;
  url: string;
  /** Its position in the map. */
  index: number;
  /** The config's state whose steps ran first. */
  state?: string;
  /** The `name` of the page that led here. Absent for a page that the user named. */
  foundOn?: string;
  /** Where it landed, if that is another page. */
  redirectedTo?: string;
  /** Its HTTP status. */
  status?: number;
  /** It is part of a crawl or of several states, in which it is no fault of a page to have no tools. */
  mayLackTools?: boolean;
  /** It redirected to a page with a password field. */
  needsLogin?: true;
  /** The tools that it offers once loaded, those that were probed on another page too. */
  catalog: Tool[];
  durationMs: number;
  lab: Lab;
}

export interface SkippedPage {
  url: string;
  /** `sampled`: pages of its pattern had one catalog. `unsafe`: it looks like a log-out or a link that acts. */
  reason: 'not-crawled' | 'max-pages' | 'sampled' | 'unsafe';
}

export interface SiteMap {
  /** In the order of discovery. One that could not be opened has a `problem` and no subjects. */
  pages: MappedPage[];
  /** Same-origin links that were not followed. */
  skipped: SkippedPage[];
}
