import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { checkError, environmentError, type ProofError, usageError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { listOf } from '../../util/text.ts';
import { EVIDENCE_FILE } from './files.ts';
import { type Evidence, type Level, reaches, readEvidence, sha256 } from './format.ts';
import { Repository } from './git.ts';

/** In the order in which they decide the code. */
const CODES = {
  stale: 'evidence_stale',
  site_version: 'evidence_stale',
  dirty: 'evidence_dirty',
  uncommitted: 'evidence_dirty',
  failed: 'evidence_failed',
  edited: 'evidence_failed',
  below_level: 'evidence_failed',
} as const;

interface Objection {
  kind: keyof typeof CODES;
  message: string;
}

export interface LoadedEvidence {
  file: string;
  evidence: Evidence;
  intact: boolean;
}

export interface CheckOptions {
  /** Where to look for the repository, in order. */
  dirs: string[];
  /** HEAD and the working tree by default. */
  ref?: string;
  minLevel?: Level;
  /** What the site says now. */
  site?: { url: string; version: string };
}

export interface CheckResult {
  /** The commit that the evidence was compared with. */
  commit: string | null;
  objections: Objection[];
  /** Untracked files, which were left out of the comparison. */
  untracked: string[];
}

/** `given` is the file or its folder; by default, the evidence in `folder`. */
export async function loadEvidence(given: string | undefined, folder: string): Promise<LoadedEvidence> {
  const path = resolve(given ?? join(folder, EVIDENCE_FILE));
  if (!existsSync(path)) {
    const advice = given ? 'Check the path; a tag or commit goes after --ref.' : 'Run webmcp-proof verify first.';
    throw usageError('file_not_found', `There is no evidence at ${displayPath(path)}. ${advice}`);
  }
  const file = statSync(path).isDirectory() ? join(path, EVIDENCE_FILE) : path;
  return { file, ...(await readEvidence(file)) };
}

/** How the evidence differs from what `verify` wrote, if it does. */
export function editsOf({ file, evidence, intact }: LoadedEvidence): string | undefined {
  if (!intact) return `${displayPath(file)} was edited after verify wrote it. Restore it, or run verify again.`;
  const changed = evidence.files.flatMap(({ path, sha256: digest }) => {
    const kept = join(dirname(file), path);
    if (!existsSync(kept) || !statSync(kept).isFile()) return [`${displayPath(kept)} is missing`];
    return sha256(readFileSync(kept)) === digest ? [] : [`${displayPath(kept)} was edited`];
  });
  if (!changed.length) return undefined;
  return `${listOf(changed, 5)}. Restore the folder as verify wrote it, or run verify again.`;
}

/** Why the gates did not all pass, or undefined. */
export function gatesProblem({ result, gates, repeat }: Evidence): ProofError | undefined {
  if (result === 'passed') return undefined;
  const gate = [...gates, ...(repeat?.gates ?? [])].find(({ status }) => status === result);
  const subject = gate ? `The gate "${gate.name}"` : 'A gate';
  const where = repeat ? ' in the clean checkout' : '';
  const reason = gate?.reason ? ` ${gate.reason}` : '';
  return result === 'failed'
    ? checkError('gate_failed', `${subject} failed${where}.${reason}`)
    : environmentError('gate_blocked', `${subject} could not run${where}.${reason}`);
}

/** Whether a commit has the content that the evidence is about. */
function matchesCommit(commit: string, { evidence, intact }: LoadedEvidence, repository: Repository): boolean {
  const own = evidence.commit && repository.commitOf(evidence.commit);
  if (own) return !repository.changedBetween(own, commit, evidence.folder).length;
  // A shallow clone or a squash lacks the evidence's own commit.
  return intact && evidence.treeDigest === repository.treeDigest(commit, evidence.folder);
}

function staleness(commit: string, ref: string, loaded: LoadedEvidence, repository: Repository): string | undefined {
  if (matchesCommit(commit, loaded, repository)) return undefined;
  const { commit: own, folder } = loaded.evidence;
  const known = own && repository.commitOf(own);
  const files = known ? `: ${listOf(repository.changedBetween(known, commit, folder), 5)}` : '';
  return `The evidence is for commit ${own}, but ${ref} is ${commit}. They differ outside ${folder}${files}. Run webmcp-proof verify again.`;
}

function siteMismatch(loaded: LoadedEvidence, repository: Repository, now: CheckOptions['site']): string | undefined {
  const { commit, site } = loaded.evidence;
  /** Undefined where a version names no commit or tag, as a build number does. */
  const fits = (version: string): boolean | undefined => {
    const ids = (version.match(/(?<![\da-f])[\da-f]{7,64}(?![\da-f])/gi) ?? []).map((id) => id.toLowerCase());
    if (/[-+.]dirty\b/.test(version)) return false;
    if (ids.some((id) => commit?.startsWith(id))) return true;
    const tags = /^[\w.+-]+$/.test(version) ? [`refs/tags/${version}`, `refs/tags/v${version}`] : [];
    const named = [...ids, ...tags].map((name) => repository.commitOf(name)).find(Boolean);
    if (named) return matchesCommit(named, loaded, repository);
    return ids.some((id) => /[a-f]/.test(id)) ? false : undefined;
  };
  if (site?.version && fits(site.version) === false) {
    return `When the gates ran, ${site.url} was at ${site.version}, not at commit ${commit}. Deploy it, then run verify again.`;
  }
  if (!now || (fits(now.version) ?? now.version === site?.version)) return undefined;
  const then = site?.version ? `, when the site was at ${site.version}` : '';
  return `${now.url} is at ${now.version}, but the evidence is for commit ${commit}${then}. Deploy that commit, or run verify again.`;
}

function dirtiness({ dirty, dirtyBefore, dirtyAfter, dirtyFiles }: Evidence): string | undefined {
  if (!dirty && !dirtyBefore && !dirtyAfter) return undefined;
  const what = dirtyBefore ? 'The tree had uncommitted changes when verify began' : 'Files changed while the gates ran';
  const files = dirtyFiles.length ? `: ${listOf(dirtyFiles, 5)}` : '';
  return `${what}${files}. Commit them or have git ignore them, then run verify again.`;
}

function openRepository(dirs: string[]): Repository {
  const found = dirs.map((dir) => Repository.open(dir));
  const repository = found.find((each) => typeof each !== 'string');
  if (repository) return repository;
  throw environmentError('no_repository', `There is no commit to compare with: ${found[0]}. Run it in a checkout.`);
}

export function checkEvidence(loaded: LoadedEvidence, options: CheckOptions): CheckResult {
  const { evidence } = loaded;
  const { ref, minLevel = 'E0' } = options;
  const checked: CheckResult = { commit: null, objections: [], untracked: [] };
  const add = (kind: Objection['kind'], message: string | false | undefined): void => {
    if (message) checked.objections.push({ kind, message });
  };
  if (evidence.commit) {
    const repository = openRepository(options.dirs);
    const name = ref ?? 'HEAD';
    const commit = repository.commitOf(name);
    if (!commit) throw usageError('unknown_ref', `This clone has no commit "${name}". Check the name, or fetch it.`);
    checked.commit = commit;
    add('stale', staleness(commit, name, loaded, repository));
    add('site_version', siteMismatch(loaded, repository, options.site));
    add('dirty', dirtiness(evidence));
    const { changed, untracked } = ref ? { changed: [], untracked: [] } : repository.uncommitted(evidence.folder);
    const advice = 'Commit them and run verify again, or check the commit alone with --ref HEAD.';
    add(
      'uncommitted',
      changed.length > 0 && `The tree has changes that were not verified: ${listOf(changed, 5)}. ${advice}`,
    );
    checked.untracked = untracked;
  } else add('stale', 'The evidence belongs to no commit. Commit the project to git, then run verify again.');
  add('failed', gatesProblem(evidence)?.message);
  add('edited', editsOf(loaded));
  const below = `The evidence reaches ${evidence.evidenceLevel}, and ${minLevel} is required. Its limitations say what is missing.`;
  add('below_level', !reaches(evidence.evidenceLevel, minLevel) && below);
  return checked;
}

export function objectionsError(objections: Objection[]): ProofError | undefined {
  const [first] = objections;
  return first && checkError(CODES[first.kind], objections.map(({ message }) => message).join('\n'));
}
