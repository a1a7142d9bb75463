#!/usr/bin/env node
// Stands in for a browser with the WebMCP domain of Chromium 159, as devtools-protocol describes it. It runs the
// browser in WRAPPED_BROWSER and rewrites its messages. Switches of its own, given as launch arguments:
//   --adapter-refuses-calls     every invokeTool fails
//   --adapter-omits-names       toolInvoked never names its tool
//   --adapter-replaces=NAME     the page's replaceTool() runs just before the first call of NAME arrives
//   --adapter-output-schema=J   every tool is reported with this outputSchema
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { Socket } from 'node:net';

const args = process.argv.slice(2);
const option = (name) => args.find((arg) => arg.startsWith(`--adapter-${name}`))?.replace(/^[^=]*=/, '');
const browser = spawn(process.env.WRAPPED_BROWSER ?? 'chromium-headless-shell', args, {
  stdio: ['ignore', 'inherit', 'inherit', 'pipe', 'pipe'],
});
const fromClient = new Socket({ fd: 3, writable: false });
const writer = (stream) => {
  stream.on('error', () => {});
  return (message) => stream.write(`${JSON.stringify(message)}\0`);
};
const [toClient, toBrowser] = [new Socket({ fd: 4, readable: false }), browser.stdio[3]].map(writer);

function read(stream, handle) {
  let rest = '';
  stream.setEncoding('utf8').on('data', (text) => {
    const messages = (rest + text).split('\0');
    rest = messages.pop();
    for (const message of messages) handle(JSON.parse(message));
  });
}

/** Each registration has an id of its own. */
const ids = new Map();
const keyOf = (frameId, name) => `${frameId} ${name}`;
const OWN_COMMAND = 2 ** 30;
let replaces = option('replaces');
let deferredCall;

function invoke(message) {
  const { id, sessionId, params } = message;
  const { frameId, toolId, toolName, input } = params;
  const refuse = (text) => toClient({ id, sessionId, error: { code: -32602, message: text } });
  if (option('refuses-calls')) return refuse('Calls are not supported');
  if (!toolId === !toolName) return refuse('Give either toolId or toolName');
  const name = toolName ?? [...ids].find(([, each]) => each === toolId)?.[0].slice(frameId.length + 1);
  if (name && name === replaces) {
    [replaces, deferredCall] = [undefined, message];
    const evaluation = { expression: 'replaceTool()', awaitPromise: true };
    return toBrowser({ id: OWN_COMMAND, sessionId, method: 'Runtime.evaluate', params: evaluation });
  }
  if (name) return toBrowser({ ...message, params: { frameId, toolName: name, input } });
  // A stale id is accepted, and then fails without a name.
  const invocationId = randomUUID();
  const emit = (method, rest) => toClient({ sessionId, method, params: { invocationId, ...rest } });
  toClient({ id, sessionId, result: { invocationId } });
  emit('WebMCP.toolInvoked', { frameId, toolId, input: JSON.stringify(input) });
  emit('WebMCP.toolResponded', { status: 'Error', errorText: 'No such tool' });
}

read(fromClient, (message) => (message.method === 'WebMCP.invokeTool' ? invoke(message) : toBrowser(message)));
read(browser.stdio[4], (message) => {
  const { id, method, params } = message;
  if (id === OWN_COMMAND) return invoke(deferredCall);
  for (const tool of method === 'WebMCP.toolsAdded' ? params.tools : []) {
    tool.toolId = randomUUID();
    ids.set(keyOf(tool.frameId, tool.name), tool.toolId);
    if (option('output-schema')) tool.outputSchema = JSON.parse(option('output-schema'));
  }
  for (const tool of method === 'WebMCP.toolsRemoved' ? params.tools : []) {
    tool.toolId = ids.get(keyOf(tool.frameId, tool.name));
    ids.delete(keyOf(tool.frameId, tool.name));
  }
  if (method === 'WebMCP.toolInvoked') {
    params.toolId = ids.get(keyOf(params.frameId, params.toolName));
    if (option('omits-names')) params.toolName = undefined;
  }
  toClient(message);
});
fromClient.on('close', () => browser.stdio[3].end());
browser.on('exit', () => process.exit());
