import { dirname, resolve } from 'node:path';
import { evidenceFolder, type Level, loadEvidenceReader } from '../features/evidence/index.ts';
import { loadSettings } from '../runtime/settings.ts';
import { checkError, usageError } from '../util/errors.ts';
import { displayPath, writeFileAtomic } from '../util/files.ts';
import { oneLine, printable } from '../util/text.ts';
import type { CommonOptions, Outcome } from './operation.ts';

export interface EvidenceCheckOptions extends CommonOptions {
  /** The tag, branch or commit; by default HEAD and the working tree. */
  ref?: string;
  minLevel?: Level;
  /** A URL that returns the site's version, and the path of the version in its JSON. */
  site?: string;
  sitePath?: string;
}

/** Fails unless the evidence is for this commit, from a clean tree, passed and unedited. */
export async function checkEvidence(given: string | undefined, options: EvidenceCheckOptions = {}): Promise<Outcome> {
  const [settings, reader] = await Promise.all([loadSettings(options, options.redactor), loadEvidenceReader()]);
  const { config, dir } = settings.project;
  const { ref, minLevel, sitePath, style } = options;
  const loaded = await reader.loadEvidence(given, evidenceFolder(settings.project));
  const { evidence, file } = loaded;
  const where = options.site ? { url: options.site } : config.evidence?.site;
  if (sitePath && !where) throw usageError('usage', '--site-path needs a URL. Give it with --site.');
  const against = { dirs: [dir, dirname(file)], ref, minLevel };
  let checked = reader.checkEvidence(loaded, against);
  let site: { url: string; version: string } | undefined;
  // Last, so that a site that is down hides no other objection.
  if (where && !checked.objections.length) {
    const version = await reader.readSiteVersion({ ...where, ...(sitePath && { path: sitePath }) }, settings);
    site = settings.redactor.value({ url: where.url, version });
    checked = reader.checkEvidence(loaded, { ...against, site });
  }
  const problem = reader.objectionsError(checked.objections);
  const { commit, dirty, result, evidenceLevel, runtime_integration, webmcp_capability, agent_invocation } = evidence;
  return {
    data: {
      file: displayPath(file),
      commit,
      checkedCommit: checked.commit,
      ...{ dirty, result, evidenceLevel, runtime_integration, webmcp_capability, agent_invocation },
      limitations: evidence.limitations,
      site,
      objections: checked.objections,
    },
    problem,
    text: style && !problem ? reader.renderValid(evidence, checked, { ...against, site }, style) : undefined,
  };
}

/** The evidence as an unsigned in-toto statement, written to `output` if there is one. */
export async function exportEvidence(
  given: string | undefined,
  options: CommonOptions & { output?: string } = {},
): Promise<Outcome> {
  const [settings, reader] = await Promise.all([loadSettings(options, options.redactor), loadEvidenceReader()]);
  const loaded = await reader.loadEvidence(given, evidenceFolder(settings.project));
  const edits = reader.editsOf(loaded);
  if (edits) throw checkError('evidence_failed', edits);
  const statement = reader.inTotoStatement(loaded.evidence);
  const text = `${printable(JSON.stringify(statement, null, 2))}\n`;
  const { output } = options;
  if (!output) return { data: { statement }, text };
  if (resolve(output) === loaded.file)
    throw usageError('usage', 'That would overwrite the evidence. Name another file.');
  writeFileAtomic(output, text);
  return { data: { statement, file: displayPath(output) }, text: oneLine(`Wrote ${displayPath(output)}`) };
}
