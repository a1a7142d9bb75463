// A throw-away PostgreSQL cluster. Plain JavaScript, because the benchmarks use it too.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';

const EXE = process.platform === 'win32' ? '.exe' : '';
/** Folders that hold one folder per version, and how those are named. */
const INSTALLS = [
  ['/usr/lib/postgresql', /^\d/],
  ['/usr', /^pgsql-/],
  ['/opt/homebrew/opt', /^postgresql/],
  ['/usr/local/opt', /^postgresql/],
  ['/Applications/Postgres.app/Contents/Versions', /^\d/],
  [join(process.env.ProgramFiles ?? 'C:\\Program Files', 'PostgreSQL'), /^\d/],
];

function findBinaries() {
  const installed = INSTALLS.filter(([parent]) => existsSync(parent)).flatMap(([parent, pattern]) =>
    readdirSync(parent)
      .filter((name) => pattern.test(name))
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
      .map((name) => join(parent, name, 'bin')),
  );
  // A client-only install has initdb without the server.
  return [...(process.env.PATH ?? '').split(delimiter), ...installed]
    .map((folder) => join(folder, `initdb${EXE}`))
    .filter((file) => existsSync(file))
    .map((file) => dirname(realpathSync(file)))
    .find((folder) => existsSync(join(folder, `postgres${EXE}`)));
}

const binaries = findBinaries();

/** Why PostgreSQL cannot be started here, or undefined if it can. */
export const postgresMissing = binaries
  ? undefined
  : 'PostgreSQL is not installed (Debian: apt-get install postgresql; macOS: brew install postgresql)';

/** PostgreSQL refuses to run as root. */
function owner() {
  if (process.getuid?.() !== 0) return {};
  const id = (flag, user) => Number(execFileSync('id', [flag, user], { stdio: 'pipe' }));
  try {
    return { uid: id('-u', 'postgres'), gid: id('-g', 'postgres') };
  } catch {
    return { uid: id('-u', 'nobody'), gid: id('-g', 'nobody') };
  }
}

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/**
 * Starts a cluster on loopback. Without `durable` it never waits for the disk, which only a power cut would show.
 * @returns {Promise<{ url: string, stop(): Promise<void> }>}
 */
export async function startPostgres({ durable = false } = {}) {
  if (postgresMissing) throw new Error(postgresMissing);
  const dir = mkdtempSync(join(tmpdir(), 'wp-postgres-'));
  const [data, passwordFile, password] = [join(dir, 'data'), join(dir, 'password'), randomUUID()];
  const options = { ...owner(), cwd: dir, env: { ...process.env, LC_ALL: 'C' } };
  const tool = (name, args) => promisify(execFile)(join(binaries, name), ['-D', data, ...args], options);
  const remove = () => rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  try {
    writeFileSync(passwordFile, password);
    if (options.uid) for (const path of [dir, passwordFile]) chownSync(path, options.uid, options.gid);
    await tool('initdb', ['-U', 'postgres', '-A', 'password', '--pwfile', passwordFile, '-E', 'UTF8', '--no-sync']);

    const port = await freePort();
    const settings = ['unix_socket_directories=', 'logging_collector=off', `fsync=${durable}`];
    const args = ['-D', data, '-h', '127.0.0.1', '-p', String(port), ...settings.flatMap((one) => ['-c', one])];
    const server = spawn(join(binaries, 'postgres'), args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
    const abandon = () => server.kill('SIGQUIT');
    process.once('exit', abandon);
    const ended = once(server, 'close');
    await new Promise((resolve, reject) => {
      let log = '';
      server.stderr.on('data', (text) => {
        log = (log + text).slice(-4_000);
        if (log.includes('ready to accept connections')) resolve();
      });
      ended.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)), reject);
    });
    return {
      url: `postgres://postgres:${password}@127.0.0.1:${port}/postgres`,
      async stop() {
        await tool('pg_ctl', ['stop', '-m', 'immediate', '--no-wait']);
        await ended;
        process.off('exit', abandon);
        remove();
      },
    };
  } catch (error) {
    remove();
    throw error;
  }
}
