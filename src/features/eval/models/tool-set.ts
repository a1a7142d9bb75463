import { createHash } from 'node:crypto';
import { formatPath } from '../../../model/path.ts';
import { type AdaptedTool, adaptTool, type Dialect, LONGEST_NAME } from '../../../schema/portability.ts';
import type { OfferedTool } from '../format/tools.ts';
import type { ModelRequest } from './client.ts';

/** A catalog adapted to one provider, with the page's tool behind each name that the model sees. */
export class ToolSet {
  readonly tools: NonNullable<ModelRequest['tools']> = [];
  /** What was changed, in words. */
  readonly notes: string[] = [];
  /** Equal for equal tool lists. */
  readonly key: string;
  readonly #sent = new Map<string, { tool: OfferedTool; adapted: AdaptedTool }>();
  readonly #dialect: Dialect;

  static readonly #made = new WeakMap<readonly OfferedTool[], Partial<Record<Dialect, ToolSet>>>();

  /** Local trials all share one catalog, which is then adapted once. */
  static of(catalog: readonly OfferedTool[], dialect: Dialect): ToolSet {
    const made = ToolSet.#made.get(catalog) ?? {};
    ToolSet.#made.set(catalog, made);
    made[dialect] ??= new ToolSet(catalog, dialect);
    return made[dialect];
  }

  private constructor(catalog: readonly OfferedTool[], dialect: Dialect) {
    this.#dialect = dialect;
    const pageNames = new Set(catalog.map((tool) => (tool.sentAs ?? tool).name));
    for (const tool of catalog) {
      const declared = tool.sentAs ?? tool;
      const adapted = adaptTool(declared, dialect);
      let { name } = adapted;
      // `cart.add` must not become the page's own `cart_add`, and two frames may offer one name.
      for (let n = 0; this.#sent.has(name) || (name !== declared.name && pageNames.has(name)); n++) {
        const mark = createHash('sha256').update(`${tool.name} ${n}`).digest('hex').slice(0, 4);
        name = `${adapted.name.slice(0, LONGEST_NAME - 5)}_${mark}`;
      }
      this.#sent.set(name, { tool, adapted });
      this.tools.push({ type: 'function', name, description: tool.description, inputSchema: adapted.inputSchema });
      if (name !== declared.name) this.notes.push(`${tool.name}: sent as ${name}`);
      for (const { kind, path, problem, change } of adapted.adaptations) {
        const where = formatPath(path.filter((key, at) => key !== 'properties' || at === path.length - 1));
        if (kind !== 'name') this.notes.push(`${tool.name}${where && ` ${where}`}: ${problem}, ${change}`);
      }
    }
    this.key = JSON.stringify(this.tools);
  }

  /** The tool that the model means. It may use the page's own name, having read it in a description. */
  find(name: string): { tool: OfferedTool; adapted: AdaptedTool } | undefined {
    return this.#sent.get(name) ?? [...this.#sent.values()].find(({ tool }) => (tool.sentAs ?? tool).name === name);
  }

  /** The name under which the model knows a tool of the page, even one that has gone. */
  nameOf(pageName: string): string {
    const [sent] = [...this.#sent].find(([, { tool }]) => tool.name === pageName) ?? [];
    return sent ?? adaptTool({ name: pageName, inputSchema: {} }, this.#dialect).name;
  }
}
