import type { Tool } from '../../model/records.ts';
import type { Redactor } from '../../semantics/redact.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { type Argument, Binder } from '../binder.ts';
import { literal } from '../pattern.ts';
import { takeName } from '../values.ts';
import { TestSyntax } from './syntax.ts';

export interface GeneratedCall {
  tool: Tool;
  input: JsonObject;
  value: Json;
}

class GeneratedSyntax extends TestSyntax {
  /** The expected answer was recorded with this key, and may echo it. */
  override key(): undefined {
    return undefined;
  }

  /** A generated password is nobody's secret. */
  override secret({ value }: Argument): Json {
    return literal(value);
  }
}

/** The steps for calls whose input was generated. They refer to earlier results instead of repeating their ids. */
export function callSteps(calls: GeneratedCall[], redactor: Redactor): JsonObject[] {
  const syntax = new GeneratedSyntax([]);
  const binder = new Binder(syntax, redactor, []);
  const names = new Set(['key', 'env', '__proto__']);
  const bound = calls.map(({ tool, input, value }) => {
    const step = { call: tool.name, input: binder.input(tool, input), as: takeName(tool.name, names) };
    binder.addResult(step.as, value);
    return step;
  });
  return bound.map(({ call, input, as }) => ({
    call,
    ...(Object.keys(input).length > 0 && { input }),
    ...(syntax.used.has(as) && { as }),
  }));
}
