import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describeBrowser } from '../../model/calls.ts';
import { failed, type HealthCheck } from '../../model/health-check.ts';
import type { Harness } from '../../runtime/harness.ts';
import { asProofError, environmentError } from '../../util/errors.ts';

const SAMPLE_PAGE = `<!doctype html><script>
document.modelContext?.registerTool({ name: 'echo', description: 'Answers with its input', execute: (input) => input });
</script>`;

export function checkNode(version: string = process.versions.node): HealthCheck {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  if (major > 20 || (major === 20 && minor >= 19)) return { name: 'node', status: 'ok', message: version };
  return failed('node', environmentError('node_too_old', `Node.js ${version} is too old. Install 20.19 or newer.`));
}

/** Registers a tool on a page of our own and calls it, since a version number proves nothing. */
async function callSample(harness: Harness): Promise<HealthCheck> {
  const server = createServer((_, response) => response.setHeader('content-type', 'text/html').end(SAMPLE_PAGE));
  try {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    const page = await harness.openPage(url, { storageState: null, headers: {}, refusals: [] });
    const { status, error } = await page.call('echo', {});
    await page.close();
    if (status === 'completed') return { name: 'webmcp', status: 'ok', message: 'a sample tool was listed and called' };
    return failed(
      'webmcp',
      environmentError('webmcp_unsupported', `A call to a sample tool ended as ${status}: ${error}`),
    );
  } catch (error) {
    const problem = asProofError(error);
    if (problem.code === 'site_unreachable' && harness.browserInfo?.webmcp === 'attached') {
      return { name: 'webmcp', status: 'not_tested', message: 'the attached browser cannot reach this machine' };
    }
    return failed('webmcp', environmentError(problem.code, problem.message));
  } finally {
    server.close().closeAllConnections();
  }
}

export async function checkBrowser(harness: Harness): Promise<HealthCheck[]> {
  try {
    const { info } = await harness.browser();
    const message = describeBrowser(info) + (info.executablePath ? ` (${info.executablePath})` : '');
    return [{ name: 'browser', status: 'ok', message }, await callSample(harness)];
  } catch (error) {
    return [
      failed('browser', asProofError(error)),
      { name: 'webmcp', status: 'not_tested', message: 'there is no browser' },
    ];
  }
}
