// The least that can call a tool many times: no checks, no effects. Arguments: URL, count, profile folder.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';

const [url, count, profile] = process.argv.slice(2);
const flags = ['--headless', '--enable-features=WebMCP', '--remote-debugging-pipe', `--user-data-dir=${profile}`];
if (process.getuid?.() === 0) flags.push('--no-sandbox');
const browser = spawn(process.env.WEBMCP_PROOF_BROWSER, [...flags, '--no-startup-window'], {
  stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
});

const heard = new EventEmitter();
let begun = '';
browser.stdio[4].setEncoding('utf8').on('data', (text) => {
  const messages = (begun + text).split('\0');
  begun = messages.pop();
  for (const { id, method, result, params } of messages.map((each) => JSON.parse(each))) {
    heard.emit(String(id ?? method), result ?? params);
  }
});
let id = 0;
async function send(method, params, sessionId) {
  browser.stdio[3].write(`${JSON.stringify({ id: ++id, method, params, sessionId })}\0`);
  return (await once(heard, String(id)))[0];
}

const { targetId } = await send('Target.createTarget', { url: 'about:blank' });
const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
await send('WebMCP.enable', {}, sessionId);
await Promise.all([once(heard, 'WebMCP.toolsAdded'), send('Page.navigate', { url }, sessionId)]);
for (let a = 0; a < Number(count); a++) {
  const call = { frameId: targetId, toolName: 'add', input: { a, b: 1 } };
  const [[{ output }]] = await Promise.all([
    once(heard, 'WebMCP.toolResponded'),
    send('WebMCP.invokeTool', call, sessionId),
  ]);
  if (output.sum !== a + 1) throw new Error('The sum is wrong.');
}
await send('Browser.close');
process.exit();
