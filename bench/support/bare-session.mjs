// The least that an ES module can do to call a tool in a session: no flags, no checks, no redaction.
const { readFileSync, writeSync } = process.getBuiltinModule('node:fs');
const { socket } = JSON.parse(readFileSync(`${process.env.WEBMCP_PROOF_HOME}/sessions/default.json`, 'utf8'));
process
  .getBuiltinModule('node:net')
  .createConnection(socket)
  .on('data', (line) => {
    writeSync(1, JSON.stringify(JSON.parse(line).reply));
    process.exit();
  })
  .write(`${JSON.stringify({ id: 1, order: { op: 'invoke', tool: 'add', input: { a: 1, b: 2 } } })}\n`);
