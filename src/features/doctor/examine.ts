import { failed, type HealthCheck } from '../../model/health-check.ts';
import type { BrowserInfo, Diagnostic } from '../../model/records.ts';
import type { Harness } from '../../runtime/harness.ts';
import { type OriginTrial, visit } from '../../runtime/visitor.ts';
import { asProofError, checkError, EXIT } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { listOf, plural } from '../../util/text.ts';
import { checkBrowser, checkNode } from './machine.ts';

export interface Examination {
  checks: HealthCheck[];
  browser?: BrowserInfo;
  url?: string;
  tools?: string[];
  diagnostics?: Diagnostic[];
  originTrial?: OriginTrial;
}

async function examinePage(harness: Harness, url: string, found: Examination): Promise<void> {
  const page = await harness.openPage(url, { rejectStatus: 'not-ready' });
  const offered = await page.listTools();
  const tools = offered.map(({ name }) => name);
  const diagnostics = await page.diagnostics();
  await page.close();
  const notes = diagnostics.map(({ message }) => `\n${message}`).join('');
  const message = `${plural(tools.length, 'tool')}: ${listOf(tools, 8)}${notes}`;
  found.checks.push(
    tools.length
      ? { name: 'page', status: notes ? 'warning' : 'ok', message }
      : failed('page', checkError('no_tools', `${url} offers no tools.${notes}`)),
  );
  const { checks, originTrial } = await visit(harness, url, offered);
  found.checks.push(...checks);
  Object.assign(found, { url, tools, diagnostics, originTrial });
}

/** Is this machine ready, and would the page at `written` work for a visitor? */
export async function examine(harness: Harness, written: string | undefined): Promise<Examination> {
  const url = written === undefined ? undefined : await harness.resolveUrl(written);
  const { source } = harness.settings.project;
  const config: HealthCheck[] = source ? [{ name: 'config', status: 'ok', message: displayPath(source.file) }] : [];
  const checks = [checkNode(), ...config, ...(await checkBrowser(harness))];
  const found: Examination = { checks, browser: harness.browserInfo };
  if (url === undefined) return found;
  if (checks.some(({ problem }) => problem))
    checks.push({ name: 'page', status: 'not_tested', message: 'the machine is not ready' });
  else {
    await examinePage(harness, url, found).catch((error: unknown) => {
      const problem = asProofError(error);
      if (problem.exitCode === EXIT.interrupted) throw problem;
      checks.push(failed('page', problem));
    });
  }
  return found;
}
