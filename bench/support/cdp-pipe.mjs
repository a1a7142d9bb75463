// The least that can drive a browser: no checks and no effects. The floors of the bench are built on it.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';

export function launch(profile, more = []) {
  const flags = ['--headless', '--enable-features=WebMCP', '--remote-debugging-pipe', `--user-data-dir=${profile}`];
  if (process.getuid?.() === 0) flags.push('--no-sandbox');
  const browser = spawn(process.env.WEBMCP_PROOF_BROWSER, [...flags, ...more, '--no-startup-window'], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  });

  const heard = new EventEmitter();
  let begun = '';
  browser.stdio[4].setEncoding('utf8').on('data', (text) => {
    const messages = (begun + text).split('\0');
    begun = messages.pop();
    for (const { id, method, sessionId, result, params } of messages.map((each) => JSON.parse(each))) {
      heard.emit(String(id ?? `${sessionId} ${method}`), result ?? params);
    }
  });
  let id = 0;
  async function send(method, params, sessionId) {
    browser.stdio[3].write(`${JSON.stringify({ id: ++id, method, params, sessionId })}\0`);
    return (await once(heard, String(id)))[0];
  }

  /** `domains` are enabled besides WebMCP. */
  async function newTab(browserContextId, domains = []) {
    const { targetId } = await send('Target.createTarget', { url: 'about:blank', browserContextId });
    const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
    /** Resolves to the event that follows the command. */
    const cause = async (event, method, params) =>
      (await Promise.all([once(heard, `${sessionId} ${event}`), send(method, params, sessionId)]))[0][0];
    await Promise.all([...domains, 'WebMCP'].map((domain) => send(`${domain}.enable`, {}, sessionId)));
    return {
      send: (method, params) => send(method, params, sessionId),
      on: (event, listener) => heard.on(`${sessionId} ${event}`, listener),
      open: (url) => cause('WebMCP.toolsAdded', 'Page.navigate', { url }),
      call: async (toolName, input) =>
        (await cause('WebMCP.toolResponded', 'WebMCP.invokeTool', { frameId: targetId, toolName, input })).output,
    };
  }
  const close = () => Promise.race([send('Browser.close'), once(browser, 'exit')]).then(() => process.exit());
  return { send, newTab, close };
}
