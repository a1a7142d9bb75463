// Books a seat per request, and kills itself when the library logs the step KILL_AT, or right after its own write.
import { createServer } from 'node:http';
import pg from 'pg';
import { createIdempotency } from 'webmcp-proof/idempotency';
import { toNodeListener } from '../../examples/trainings/server/node-http.mjs';

const { DATABASE_URL, KILL_AT, TABLE, SEATS } = process.env;
const log = ({ step }) => step === KILL_AT && process.kill(process.pid, 'SIGKILL');
const idempotency = await createIdempotency({ db: new pg.Pool({ connectionString: DATABASE_URL }), table: TABLE, log });
const handler = idempotency.handler({
  operation: 'book',
  authorize: () => 'a',
  async run(tx) {
    const { rows } = await tx.query(`INSERT INTO ${SEATS} DEFAULT VALUES RETURNING id AS "seatId"`);
    log({ step: 'write' });
    return rows[0];
  },
});
const server = createServer(toNodeListener(handler));
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/`));
