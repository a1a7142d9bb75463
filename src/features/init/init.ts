import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { CONTRACT_VERSION } from '../../config/contract.ts';
import type { Audit } from '../../explore/audit.ts';
import { auditProblem } from '../../explore/audit.ts';
import { type AuditOptions, auditPage } from '../../explore/explore.ts';
import { isLoopback, originOf } from '../../model/routes.ts';
import type { Harness } from '../../runtime/harness.ts';
import { isUnderBase, storedUrl, withoutSecrets } from '../../runtime/origins.ts';
import { parseTarget } from '../../runtime/target.ts';
import { buildContract } from '../../schema/contract.ts';
import { checkError } from '../../util/errors.ts';
import { displayPath, pathExists, pathFrom, writeFileAtomic } from '../../util/files.ts';
import type { JsonObject } from '../../util/json.ts';
import { packageFile } from '../../util/package.ts';
import { packageManagerOf } from '../../util/package-manager.ts';
import { listOf, plural } from '../../util/text.ts';
import { draftDrills, mayWrite } from './drills.ts';
import { draftEvals } from './evals.ts';
import { draftTests } from './suite.ts';
import { CONFIG_ADVICE, FILES, workflow, yamlFile } from './templates.ts';

export interface InitResult {
  /** `kept`: it was there already, and is as it was. */
  files: { file: string; status: 'written' | 'kept'; holds: string }[];
  /** What a person has to fill in. */
  todo: string[];
  tools: string[];
}

interface Draft {
  file: string;
  holds: string;
  content: string;
}

type FormatName = 'config' | 'contract' | 'suite' | 'evals';

export interface InitOptions extends AuditOptions {
  /** How many errors `check` would report for the page. */
  countErrors(audit: Audit, url: string): number;
}

const INSTALLED = 'node_modules/webmcp-proof';

/** Files point at the installed package's schemas, which updates keep fresh, or else at copies beside them. */
class Schemas {
  readonly copies = new Map<FormatName, Draft>();
  readonly #dir: string;

  constructor(dir: string) {
    this.#dir = dir;
  }

  for(file: string, format: FormatName): string {
    const name = `dist/schemas/${format}.json`;
    let place = `${INSTALLED}/${name}`;
    if (!existsSync(join(this.#dir, place))) {
      place = `webmcp/schemas/${format}.json`;
      this.copies.set(format, { file: place, holds: 'for editors', content: readFileSync(packageFile(name), 'utf8') });
    }
    return pathFrom(dirname(join(this.#dir, file)), join(this.#dir, place));
  }
}

/** How the new files name the page: the config's base URL, and the `url` of a file in webmcp/. */
async function placesOf(
  harness: Harness,
  written: string | undefined,
  url: string,
): Promise<{ baseUrl: string; page?: string; underBase: boolean }> {
  const { project, redactor } = harness.settings;
  const hasBase = Boolean(project.config.baseUrl ?? project.config.servers?.length);
  const target = parseTarget(written ?? '', process.cwd(), hasBase);
  if (target.kind === 'path') {
    const from = (folder: string): string => pathFrom(folder, target.path) + target.suffix;
    return {
      baseUrl: from(project.dir),
      page: project.source && from(join(project.dir, 'webmcp')),
      underBase: !project.source,
    };
  }
  const safe = withoutSecrets(url, redactor);
  const underBase = !project.source || target.kind === 'relative' || (await isUnderBase(url, harness.settings));
  return { baseUrl: safe, page: written && (underBase ? storedUrl(safe, originOf(url)) : safe), underBase };
}

function put(dir: string, { file, holds, content }: Draft): InitResult['files'][number] {
  const path = join(dir, file);
  const taken = pathExists(path);
  if (!taken) writeFileAtomic(path, content);
  return { file: displayPath(path), status: taken ? 'kept' : 'written', holds };
}

/** Looks at a page with writes held back, and writes the files of a project that tests it. It overwrites nothing. */
export async function init(harness: Harness, written: string | undefined, options: InitOptions): Promise<InitResult> {
  const { project, redactor, storageStates, headers } = harness.settings;
  const { dir, source } = project;
  const url = await harness.resolveUrl(written);
  const { audit, drafted } = await auditPage(harness, url, options, async (audit, repeat) => ({
    audit,
    drafted: await draftTests(audit, harness, repeat),
  }));
  const atStart = audit.subjects.filter(({ after }) => !after.length).map(({ tool }) => tool);
  if (!atStart.length) {
    const reasons = audit.diagnostics.map(({ message }) => `\n  ${message}`).join('');
    const advice =
      reasons || ' For tools behind a log-in pass --storage-state, and for tools that come late --wait MS.';
    throw auditProblem(audit) ?? checkError('no_tools', `The page offers no tools, so nothing was written.${advice}`);
  }

  const { baseUrl, page, underBase } = await placesOf(harness, written, url);
  const base = underBase || !/^https?:/.test(baseUrl) ? originOf(url) : undefined;
  const stored = withoutSecrets(storedUrl(url, base), redactor);
  const contract = buildContract([{ page: { name: stored, url: stored }, tools: atStart }], base);
  const [drills, cases] = [draftDrills(audit), draftEvals(audit)];
  const schemas = new Schemas(dir);
  const yaml = (file: string, format: FormatName, holds: string, about: string[], content: JsonObject): Draft => ({
    file,
    holds,
    content: yamlFile(schemas.for(file, format), about, content),
  });
  const at: JsonObject = page ? { url: page } : {};

  const drafts: Draft[] = [];
  if (source) drafts.push({ file: relative(dir, source.file), holds: 'the config', content: '' });
  else {
    const state = storageStates[0] && { storageState: pathFrom(dir, storageStates[0]) };
    const legacy = harness.settings.browser.legacyApi && { legacyApi: true };
    const config = yaml(FILES.config, 'config', 'the config', [], { baseUrl, ...state, ...legacy });
    drafts.push({ ...config, content: config.content + CONFIG_ADVICE });
  }
  const contractFile = {
    $schema: schemas.for(FILES.contract, 'contract'),
    formatVersion: CONTRACT_VERSION,
    ...contract,
  };
  const ci = workflow(packageManagerOf(dir), source && relative(dir, source.file));
  drafts.push(
    {
      file: FILES.contract,
      holds: plural(contract.tools.length, 'tool'),
      content: `${JSON.stringify(contractFile, null, 2)}\n`,
    },
    yaml(
      FILES.suite,
      'suite',
      plural(drafted.tests.length, 'test'),
      ['These tests hold what the tools answered when this file was made. Check that it is what they should answer.'],
      { ...at, tests: drafted.tests },
    ),
    ...(drills.length
      ? [
          yaml(
            FILES.drills,
            'suite',
            `${plural(drills.length, 'drill')}, skipped for now`,
            ['A drill breaks the network around a write, and counts what the server then holds.'],
            { ...at, tests: drills },
          ),
        ]
      : []),
    yaml(
      FILES.evals,
      'evals',
      plural(cases.length, 'eval case'),
      ["These prompts name their tools, which makes them too easy. Put them in your users' words."],
      { ...at, cases },
    ),
    { file: FILES.workflow, holds: 'test, contract diff and check on each push', content: ci },
  );
  const files = [...drafts, ...schemas.copies.values()].map((draft) => put(dir, draft));

  const isNew = (file: string): boolean =>
    files.some((each) => each.status === 'written' && resolve(each.file) === join(dir, file));
  const drilled = audit.subjects.filter(mayWrite).map(({ tool }) => tool.name);
  const untested = drafted.untested.filter((name) => !drilled.includes(name));
  const errors = options.countErrors(audit, url);
  const todo = [
    errors > 0 && `Mend the ${plural(errors, 'error')} that "webmcp-proof check" finds.`,
    isNew(FILES.suite) && `${FILES.suite}: check the expected values; they are what the tools answered just now.`,
    isNew(FILES.suite) &&
      untested.length > 0 &&
      `${FILES.suite}: add tests for ${listOf(untested)}, for which no safe call that works was found.`,
    isNew(FILES.drills) &&
      `${FILES.drills}: check each drill's params and count, then remove its skip. Drills really write.`,
    isNew(FILES.evals) &&
      `${FILES.evals}: put the prompts in your users' words, then run "webmcp-proof eval ${FILES.evals} --model PROVIDER:ID".`,
    isNew(FILES.config) &&
      /^https?:/.test(baseUrl) &&
      isLoopback(url) &&
      `${FILES.config}: name the command that starts the site under servers, so that CI can run.`,
    isNew(FILES.config) &&
      /^https?:/.test(baseUrl) &&
      baseUrl !== url &&
      `${FILES.config}: a secret was left out of baseUrl. Add it as \${env.NAME}.`,
    isNew(FILES.config) &&
      Object.keys(headers).length > 0 &&
      `${FILES.config}: add your headers, with \${env.NAME} for their values.`,
    isNew(FILES.workflow) &&
      !existsSync(join(dir, INSTALLED)) &&
      `${FILES.workflow}: add webmcp-proof to the project's devDependencies.`,
  ];
  return {
    files,
    todo: todo.filter((line) => typeof line === 'string'),
    tools: [...new Set(audit.subjects.map(({ tool }) => tool.name))],
  };
}
