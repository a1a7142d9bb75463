// A small booking site with WebMCP tools. Start it with: node examples/trainings/server.mjs
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createApp } from './server/app.mjs';
import { openDatabase } from './server/database.mjs';
import { switchesFrom } from './server/demo.mjs';
import { toNodeListener } from './server/node-http.mjs';

const port = process.env.PORT || '4100';
try {
  if (!/^\d+$/.test(port) || Number(port) > 65535) throw new Error(`PORT must be a port number, not "${port}".`);
  const switches = switchesFrom(process.env);
  const app = await createApp(await openDatabase(process.env.DATABASE_URL), switches);
  const server = createServer(toNodeListener(app));
  await once(server.listen(Number(port), '127.0.0.1'), 'listening');
  const address = /** @type {import('node:net').AddressInfo} */ (server.address());
  console.log(`Trainings is at http://127.0.0.1:${address.port}/trainings`);
} catch (error) {
  const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
  console.error(code === 'EADDRINUSE' ? `Port ${port} is in use (EADDRINUSE). Pick another with PORT.` : message);
  process.exit(1);
}
