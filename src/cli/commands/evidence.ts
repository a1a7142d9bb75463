import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { InvalidArgumentError } from 'commander';
import type { Loaded } from '../../features/evidence/check.ts';
import type { Level } from '../../features/evidence/format.ts';
import { checkError, usageError } from '../../util/errors.ts';
import { displayPath, writeWhole } from '../../util/files.ts';
import { listOf, oneLine, printable, spoken } from '../../util/text.ts';
import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';

interface CheckFlags {
  ref?: string;
  minLevel?: Level;
  site?: string;
  sitePath?: string;
}

function level(text: string): Level {
  if (/^E?[1-5]$/i.test(text)) return `E${text.at(-1)}` as Level;
  throw new InvalidArgumentError('Give a level from E1 to E5.');
}

async function load(given: string | undefined, projectDir: string): Promise<Loaded> {
  const { EVIDENCE_FILE, readEvidence } = await import('../../features/evidence/format.ts');
  const path = resolve(given ?? join(projectDir, 'evidence', 'latest', EVIDENCE_FILE));
  if (!existsSync(path)) {
    const advice = given ? 'Check the path; a tag or commit goes after --ref.' : 'Run webmcp-proof verify first.';
    throw usageError('file_not_found', `There is no evidence at ${displayPath(path)}. ${advice}`);
  }
  const file = statSync(path).isDirectory() ? join(path, EVIDENCE_FILE) : path;
  return { file, ...(await readEvidence(file)) };
}

async function check(context: Context, [given]: [string | undefined], flags: CheckFlags): Promise<Outcome> {
  const [settings, { checkEvidence, objectionsProblem }, { readSiteVersion }, words] = await Promise.all([
    context.settings(),
    import('../../features/evidence/check.ts'),
    import('../../features/evidence/site-version.ts'),
    import('../../features/evidence/view/words.ts'),
  ]);
  const { config, dir } = settings.project;
  const loaded = await load(given, dir);
  const { evidence, file } = loaded;
  const where = flags.site ? { url: flags.site } : config.evidence?.site;
  if (flags.sitePath && !where) throw usageError('usage', '--site-path needs a URL. Give it with --site.');
  const options = { dirs: [dir, dirname(file)], ref: flags.ref, minLevel: flags.minLevel };
  let checked = await checkEvidence(loaded, options);
  let site: { url: string; version: string } | undefined;
  // Last, so that a site that is down hides no other objection.
  if (where && !checked.objections.length) {
    const version = await readSiteVersion({ ...where, ...(flags.sitePath && { path: flags.sitePath }) }, settings);
    site = context.redactor.value({ url: where.url, version });
    checked = await checkEvidence(loaded, { ...options, site });
  }
  const problem = objectionsProblem(checked.objections);
  const { commit, dirty, result, evidenceLevel, runtime_integration, webmcp_capability, agent_invocation } = evidence;
  const lines = [
    `Level ${words.describeLevel(evidence)}: ${words.LEVEL_MEANINGS[evidenceLevel]} (${words.describeCommit(evidence)})`,
    ...words.lightsOf(evidence).map(({ title, status }) => `${title}: ${spoken(status)}`),
    ...(site ? [`The site is at ${site.version}`] : []),
    ...(checked.untracked.length ? [`Not compared, as git does not know them: ${listOf(checked.untracked, 5)}`] : []),
  ].map((line) => `  ${oneLine(line)}`);
  const heading = oneLine(`The evidence holds for ${flags.ref ?? 'HEAD'} (${checked.commit?.slice(0, 12)}).`);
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
    text: () => (problem ? '' : [`${context.style.green('✓')} ${heading}`, ...lines].join('\n')),
    problem,
  };
}

async function exportStatement(context: Context, [given]: [string?], flags: { output?: string }): Promise<Outcome> {
  const [settings, { editsOf }, { inTotoStatement }] = await Promise.all([
    context.settings(),
    import('../../features/evidence/check.ts'),
    import('../../features/evidence/in-toto.ts'),
  ]);
  const loaded = await load(given, settings.project.dir);
  const edits = await editsOf(loaded);
  if (edits) throw checkError('evidence_failed', edits);
  const statement = inTotoStatement(loaded.evidence);
  const text = `${printable(JSON.stringify(statement, null, 2))}\n`;
  const { output } = flags;
  if (!output) return { data: { statement }, text: () => text };
  if (resolve(output) === loaded.file)
    throw usageError('usage', 'That would overwrite the evidence. Name another file.');
  writeWhole(output, text);
  return { data: { statement, file: displayPath(output) }, text: () => oneLine(`Wrote ${displayPath(output)}`) };
}

export const define: Define = (program, act) => {
  const file = 'the evidence (default: evidence/latest/verification.json)';
  const evidence = program
    .command('evidence')
    .description('check that evidence holds for a commit, or export it')
    .addHelpText('after', examples('evidence check --min-level E3', 'evidence export -o test-result.intoto.json'));
  evidence
    .command('check')
    .description('fail unless the evidence is for this commit, from a clean tree, passed and unedited')
    .argument('[file]', file)
    .option('--ref <ref>', 'the tag, branch or commit that it must hold for (default: HEAD and the working tree)')
    .option('--min-level <level>', 'the least level, from E1 to E5', level)
    .option('--site <url>', 'where the site tells its version, which must be that commit too')
    .option('--site-path <path>', 'where the version stands in a JSON answer')
    .addHelpText('after', examples('evidence check', 'evidence check --ref v1.4.0 --min-level E3'))
    .action(act(check));
  evidence
    .command('export')
    .description('write the evidence as an unsigned in-toto test-result statement')
    .argument('[file]', file)
    .option('-o, --output <file>', 'where it goes (default: standard output)')
    .addHelpText('after', examples('evidence export -o test-result.intoto.json'))
    .action(act(exportStatement));
};
