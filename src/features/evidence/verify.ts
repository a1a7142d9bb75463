import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { GateConfig } from '../../config/project/evidence.ts';
import { asProofError, usageError } from '../../util/errors.ts';
import { WITHOUT_REPOSITORY } from '../../util/git.ts';
import { packageVersion } from '../../util/package.ts';
import { onExit } from '../../util/processes.ts';
import { oneLine } from '../../util/text.ts';
import { evidenceFolder, exemptPath } from './files.ts';
import { type Evidence, FORMAT_VERSION, seal, sha256 } from './format.ts';
import { type Gate, type GateContext, type GateOptions, plannedGate, runGate } from './gate.ts';
import { assess, whyNotRepeated, withRepeat } from './level.ts';
import { limitationsOf, remoteLimitation } from './limitations.ts';
import { readSiteVersion } from './site-version.ts';
import { Stage } from './stage.ts';
import { TreeWatch } from './tree-watch.ts';

/** Names the config whose gates are running, so that a gate which calls `verify` again does not do so forever. */
const VERIFYING_VARIABLE = 'WEBMCP_PROOF_VERIFYING';

export interface VerifyOptions extends GateOptions {
  configFile: string;
  gates: GateConfig[];
  repeat: boolean;
  progress(line: string): void;
}

const slug = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 40)
    .replace(/-$/, '');

class Verification {
  readonly #options: VerifyOptions;
  readonly #startedAt = new Date().toISOString();
  readonly #config: Evidence['config'];
  readonly #tree: TreeWatch;
  readonly #gates: Gate[];
  readonly #stage: Stage;
  readonly #notes: string[] = [];
  #site: Evidence['site'];
  #repeat: { setup: Gate[]; gates: Gate[]; tree?: TreeWatch } | undefined;

  constructor(options: VerifyOptions) {
    this.#options = options;
    const { project } = options.settings;
    this.#tree = new TreeWatch(project.dir, exemptPath(project.config));
    const unbound = options.repeat && this.#tree.limitation();
    if (unbound)
      throw usageError('cannot_repeat', `${unbound} --repeat runs the gates again on a commit, so commit first.`);
    this.#config = { file: basename(options.configFile), sha256: sha256(readFileSync(options.configFile)) };
    this.#gates = options.gates.map(plannedGate);
    this.#stage = new Stage(evidenceFolder(project), project.config.evidence?.folder !== undefined);
  }

  async run(): Promise<void> {
    const { settings, configFile, repeat } = this.#options;
    const env = { ...this.#options.env, [VERIFYING_VARIABLE]: configFile };
    const pass = { ...this.#options, env, dir: settings.project.dir, stage: this.#stage };
    const passed = await this.#runGates(this.#gates, 'gates', pass, this.#tree);
    if (passed && repeat) await this.#runAgain(pass);
    if (passed) await this.#readSite();
  }

  /** Writes the evidence as it stands. */
  finish(): Evidence {
    try {
      const evidence = seal(this.#evidence());
      this.#stage.publish(evidence);
      return evidence;
    } finally {
      this.#stage.remove();
    }
  }

  async #runGates(gates: Gate[], folder: string, pass: GateContext, tree: TreeWatch): Promise<boolean> {
    for (const [at, gate] of gates.entries()) {
      if (pass.signal.aborted) return false;
      const { name, run } = gate.config;
      this.#options.progress(oneLine(`▶ ${name} (${at + 1} of ${gates.length}): ${run}`));
      await runGate(gate, `${folder}/${String(at + 1).padStart(2, '0')}-${slug(name)}`.replace(/-$/, ''), pass);
      tree.recordChanges();
      if (gate.record.status !== 'passed') return false;
    }
    return true;
  }

  async #runAgain(first: GateContext): Promise<void> {
    const { repository, commit } = this.#tree;
    if (!repository || !commit) return;
    const { config } = first.settings.project;
    const command = config.evidence?.setup;
    const setup = command ? [plannedGate({ name: 'set-up', run: command, static: true })] : [];
    const gates = this.#options.gates.map(plannedGate);
    this.#repeat = { setup, gates };
    this.#options.progress(`Repeating in a clean checkout of ${commit.slice(0, 12)}`);
    const checkout = this.#stage.scratch('checkout');
    try {
      repository.checkOut(commit, checkout);
      const dir = join(checkout, repository.prefix);
      const tree = new TreeWatch(dir, exemptPath(config));
      this.#repeat.tree = tree;
      const env = { ...first.env, ...WITHOUT_REPOSITORY, WEBMCP_PROOF_HOME: this.#stage.scratch('home') };
      await this.#runGates([...setup, ...gates], 'repeat', { ...first, dir, env }, tree);
    } catch (error) {
      this.#notes.push(`The clean checkout could not be made: ${asProofError(error).message}`);
    }
    // Nothing is shown about the code when its dependencies cannot be installed.
    for (const { record } of setup) if (record.status === 'failed') record.status = 'blocked';
  }

  async #readSite(): Promise<void> {
    const { settings } = this.#options;
    const site = settings.project.config.evidence?.site;
    if (!site) return;
    this.#site = { url: site.url, version: null };
    try {
      this.#site.version = await readSiteVersion(site, settings);
    } catch (error) {
      this.#notes.push(asProofError(error).message);
    }
  }

  #evidence(): Omit<Evidence, 'digest'> {
    const { project, redactor } = this.#options.settings;
    const declared = project.config.evidence?.realEndpoints ?? [];
    const [binding, repeat] = [this.#tree.binding(), this.#repeat];
    const first = assess(this.#gates, declared);
    const second = repeat && assess(repeat.gates, declared);
    const dirty = binding.dirty || Boolean(repeat?.tree?.binding().dirty);
    const assessment = second ? withRepeat(first, second, dirty) : first;
    const notRepeated = second && whyNotRepeated(first, second, dirty);
    const limitations = [
      this.#tree.limitation(),
      ...this.#notes,
      !this.#site?.version && remoteLimitation(this.#gates),
      ...limitationsOf(this.#gates, first),
      notRepeated && `The repeat does not earn E5: ${notRepeated}.`,
      !second && first.evidenceLevel === 'E4' && 'It was not repeated from a clean checkout (verify --repeat).',
    ].filter((sentence) => typeof sentence === 'string');
    const recordsOf = (gates: Gate[]): Evidence['gates'] =>
      gates.map(({ record }) => {
        const { command, args, reason } = record;
        return { ...record, ...redactor.value({ command, args, reason }) };
      });
    return {
      formatVersion: FORMAT_VERSION,
      version: packageVersion(),
      startedAt: this.#startedAt,
      endedAt: new Date().toISOString(),
      ...binding,
      config: this.#config,
      source_type: 'test_output',
      ...assessment,
      ...redactor.value({ site: this.#site, limitations }),
      gates: recordsOf(this.#gates),
      repeat: second && { evidenceLevel: second.evidenceLevel, gates: recordsOf([...repeat.setup, ...repeat.gates]) },
      files: this.#stage.files(),
    };
  }
}

/** Runs the gates and writes the evidence, also after a failure or Ctrl-C. */
export async function verify(options: VerifyOptions): Promise<Evidence> {
  if (process.env[VERIFYING_VARIABLE] === options.configFile) {
    throw usageError(
      'invalid_config',
      'A gate runs verify on its own config, which would never end. Remove that gate.',
    );
  }
  const verification = new Verification(options);
  const unregister = onExit(() => {
    try {
      verification.finish();
    } catch {
      // The process is exiting for a reason that it has already printed.
    }
  });
  await verification.run();
  unregister();
  return verification.finish();
}
