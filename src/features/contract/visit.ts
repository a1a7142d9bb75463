// Reads the catalogs of a contract's pages from the live site.

import type { Document } from '../../config/document.ts';
import type { Project } from '../../config/project/load.ts';
import { joinSteps, type StepList, stepsAt } from '../../config/steps.ts';
import { validate } from '../../config/validate.ts';
import type { ContractPage } from '../../model/contract.ts';
import type { Diagnostic, Tool } from '../../model/records.ts';
import { catalogWith } from '../../runtime/catalog.ts';
import type { Harness } from '../../runtime/harness.ts';
import { findState, type State } from '../../runtime/states.ts';
import { steps } from '../../runtime/steps/kinds.ts';
import { checkSteps, settleFor } from '../../runtime/steps/plan.ts';
import { runSetup } from '../../runtime/steps/run.ts';
import { stepOptions } from '../../runtime/steps/runner.ts';
import { inParallel } from '../../util/async.ts';

export interface Visit {
  page: ContractPage;
  /** Where the page is today. */
  url: string;
  setup?: StepList;
  /** Tools to wait for, so that one which registers late does not count as gone. */
  awaited?: string[];
}

export interface Catalog {
  page: ContractPage;
  tools: Tool[];
  diagnostics: Diagnostic[];
}

const PAGES_AT_ONCE = 4;

/** The URL as written and the checked setup steps of the page at `index` in a contract or a pages file. */
export function startOf(
  project: Project,
  document: Document,
  page: ContractPage,
  index: number,
): Partial<State> & { url: string } {
  const at = ['pages', index];
  const state = page.state ? findState(project, page.state, document.locate([...at, 'state'])) : undefined;
  const own = stepsAt(document, [...at, 'setup'], page.setup && validate(document, steps, [...at, 'setup']));
  const setup = joinSteps([state?.setup ?? [], own].flat(), document.locate(at));
  checkSteps(setup);
  return { url: page.url || (state?.url ?? '/'), setup: setup.steps.length ? setup : undefined };
}

export async function readCatalog(harness: Harness, visit: Visit, waitMs?: number): Promise<Catalog> {
  const { url, setup, awaited = [] } = visit;
  const page = await harness.openPage(url, { settle: settleFor(setup?.steps ?? []) });
  try {
    if (setup) await runSetup(page, setup, stepOptions(harness.settings, url));
    const tools = await catalogWith(page, awaited, waitMs);
    return { page: visit.page, tools, diagnostics: tools.length ? [] : await page.diagnostics() };
  } finally {
    await page.close();
  }
}

/** Each page gets a fresh context. Setup steps may change the server, so with any of them pages are read one at a time. */
export async function readCatalogs(harness: Harness, visits: Visit[], waitMs?: number): Promise<Catalog[]> {
  const catalogs: Catalog[] = [];
  await inParallel(visits, visits.some(({ setup }) => setup) ? 1 : PAGES_AT_ONCE, async (visit, _, index) => {
    catalogs[index] = await readCatalog(harness, visit, waitMs);
  });
  return catalogs;
}
