// Reads and writes routines, and checks what their schema cannot.

import { serialize } from '../../config/contract.ts';
import { type Document, errorAt } from '../../config/document.ts';
import { parseText, readDocument } from '../../config/read-document.ts';
import { validate } from '../../config/validate.ts';
import { type Path, parsePath } from '../../model/path.ts';
import { referencesIn } from '../../model/references.ts';
import { ProofError } from '../../util/errors.ts';
import { didYouMean } from '../../util/suggest.ts';
import {
  type CallStep,
  contractOf,
  isCheckpoint,
  nameOf,
  RESERVED_NAMES,
  ROUTINE_VERSION,
  type Routine,
  readsBefore,
  routineSchema,
} from './format.ts';

class Checker {
  readonly #document: Document;
  readonly #routine: Routine;
  /** The steps so far. */
  readonly #names = new Set<string>();

  constructor(document: Document, routine: Routine) {
    this.#document = document;
    this.#routine = routine;
  }

  check(): void {
    const { account, steps, url } = this.#routine;
    const [early] = this.#at(['url'], () => referencesIn(url)).filter(({ name }) => name !== 'inputs');
    if (early) this.#fail(['url'], `${early.text} has no value before the page is open. Use an input.`);
    this.#references(url, ['url']);
    if (account) {
      this.#contract(account.tool, '', ['account', 'tool']);
      this.#at(['account', 'path'], () => parsePath(account.path));
    }
    for (const [index, step] of steps.entries()) {
      const at = ['steps', index];
      if ('goto' in step) {
        this.#references(step.goto, [...at, 'goto']);
        continue;
      }
      if ('pick' in step) {
        this.#path(this.#parsed(step.pick, [...at, 'pick']), [...at, 'pick']);
        this.#references(step.where, [...at, 'where']);
      } else this.#call(step, index);
      const name = nameOf(step);
      if (this.#names.has(name) || RESERVED_NAMES.includes(name)) {
        this.#fail([...at, 'as'], `The name "${name}" is taken. Give this step another with "as".`);
      }
      this.#names.add(name);
    }
  }

  #call(step: CallStep, index: number): void {
    const at = ['steps', index];
    const { readOnly } = this.#contract(step.call, nameOf(step), [...at, 'call']);
    this.#references(step.input, [...at, 'input']);
    if (step.reads?.length && !readOnly) {
      this.#fail([...at, 'reads'], `${step.call} is not read-only, so these count as writes. List them there.`);
    }
    if (step.status) {
      if (!isCheckpoint(this.#routine, step)) this.#fail([...at, 'status'], 'Only a write has a status. Remove it.');
      this.#contract(step.status.call, '', [...at, 'status', 'call']);
      this.#references(step.status.input, [...at, 'status', 'input']);
    }
    const { show = [], varies = [] } = step.confirm === true ? {} : (step.confirm ?? {});
    const fresh = readsBefore(this.#routine, index).map(nameOf);
    for (const [place, written] of show.entries()) {
      const where = [...at, 'confirm', 'show', place];
      const name = String(this.#parsed(written, where)[0]);
      const hint = didYouMean(name, fresh) || ` There are: ${fresh.join(', ') || 'none'}.`;
      if (!fresh.includes(name)) this.#fail(where, `"${name}" is not a read since the last write.${hint}`);
    }
    const stray = varies.find((name) => !Object.hasOwn(step.input ?? {}, name));
    if (stray) this.#fail([...at, 'confirm', 'varies'], `This step has no input "${stray}". Correct the name.`);
  }

  #contract(tool: string, stepName: string, at: Path): Record<string, boolean> {
    const known = this.#routine.tools.map(({ name }) => name);
    const hint = didYouMean(tool, known) || ' Save the routine again from a session that calls it.';
    const found = contractOf(this.#routine, tool, stepName);
    return found?.annotations ?? this.#fail(at, `"tools" holds no contract for ${tool}.${hint}`);
  }

  #references(value: unknown, at: Path): void {
    for (const { name, path, at: inner, text, fallback } of this.#at(at, () => referencesIn(value))) {
      const where = [...at, ...inner];
      if (fallback !== undefined) this.#fail(where, `${text} would continue with a guess. Remove its default.`);
      this.#path([name, ...path], where);
    }
  }

  #path([first, ...path]: Path, at: Path): void {
    const { inputs, keys, account } = this.#routine;
    const name = String(first);
    const declared = name === 'inputs' ? Object.keys(inputs) : name === 'keys' ? Object.keys(keys) : undefined;
    const known = [...this.#names, ...(account ? ['account'] : [])];
    if (declared) {
      const wanted = String(path[0] ?? '');
      if (declared.includes(wanted)) return;
      this.#fail(at, `"${name}" lists no "${wanted}".${didYouMean(wanted, declared) || ' Add it there.'}`);
    }
    if (name === 'env') this.#fail(at, 'A routine does not read the environment. Make it an input.');
    if (!known.includes(name)) this.#fail(at, `No earlier step is named "${name}".${didYouMean(name, known)}`);
    if (path.some((key) => typeof key === 'number')) {
      this.#fail(at, 'A list index may hold something else next time. Choose the element with a "pick" step.');
    }
  }

  #parsed(written: string, at: Path): Path {
    if (written.includes('${')) this.#fail(at, 'Write this path without ${ }.');
    return this.#at(at, () => parsePath(written));
  }

  #at<T>(at: Path, read: () => T): T {
    try {
      return read();
    } catch (error) {
      if (error instanceof ProofError) this.#fail(at, error.message);
      throw error;
    }
  }

  #fail(at: Path, message: string): never {
    throw errorAt(this.#document.locate(at), message);
  }
}

function parseRoutine(document: Document): Routine {
  const { $schema, formatVersion, ...routine } = validate(document, routineSchema);
  new Checker(document, routine).check();
  return routine;
}

export async function readRoutine(file: string): Promise<Routine> {
  return parseRoutine(await readDocument(file));
}

/** Reads the text of a routine that is not on disk. `name` appears in messages, and a .json ending says JSON. */
export async function parseRoutineText(text: string, name: string): Promise<Routine> {
  return parseRoutine(await parseText(text, name));
}

/** The text of a routine: JSON for a name that ends in .json, otherwise YAML. It has been read back once. */
export async function routineText(routine: Routine, name = 'routine.yaml'): Promise<string> {
  const isEmpty = (value: unknown): boolean => typeof value === 'object' && !Object.keys(value ?? {}).length;
  const entries = Object.entries(routine).filter(([, value]) => !isEmpty(value));
  const text = await serialize(name, { formatVersion: ROUTINE_VERSION, ...Object.fromEntries(entries) });
  await parseRoutineText(text, name);
  return text;
}
