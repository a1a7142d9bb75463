// A form from a JSON Schema. An empty field is left out, and what fits no control is typed as JSON.
import type { VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import { areRelated, fieldOf, type Part, textOf } from '../../draft/values.ts';
import { flatten, typeOf } from '../../schema/flatten.ts';
import { listAt } from '../../schema/walk.ts';
import { isObject, type Json, type JsonObject, own, propertiesOf, sameJson, tryParseJson } from '../../util/json.ts';
import { show } from '../../util/text.ts';
import { Checkbox, escapeInvisible, isRedacted } from './parts.tsx';

const DEEPEST = 3;
const MOST_SUGGESTIONS = 20;
const LIMITS = ['format', 'pattern', 'minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems'];

interface Props<T = Json | undefined> {
  schema: JsonObject;
  root: JsonObject;
  /** The values of earlier answers. */
  seen: Part[];
  value: T;
  onChange(value: T): void;
  depth?: number;
}
type Control = Props & { name: string; id: string };

const typeName = (schema: JsonObject): string =>
  schema.type === undefined && typeOf(schema) === 'string' ? 'any' : typeOf(schema);

function optionsOf(schema: JsonObject): Json[] {
  if (schema.const !== undefined) return [schema.const];
  return Array.isArray(schema.enum) ? schema.enum : schema.type === 'boolean' ? [true, false] : [];
}

function Choice({ id, schema, value, onChange }: Control): VNode {
  const listed = optionsOf(schema);
  const options = value === undefined || listed.some((each) => sameJson(each, value)) ? listed : [...listed, value];
  const at = options.findIndex((each) => sameJson(each, value));
  return (
    <select
      id={id}
      aria-describedby={`${id}-about`}
      class={at < 0 ? 'unset' : ''}
      value={at}
      onChange={(event) => onChange(options[Number(event.currentTarget.value)])}
    >
      <option value={-1}>left out</option>
      {options.map((option, place) => (
        <option key={place} value={place}>
          {escapeInvisible(textOf(option))}
        </option>
      ))}
    </select>
  );
}

function Several({ id, name, options, value, onChange }: Control & { options: Json[] }): VNode {
  const chosen = listAt(value);
  const set = (list: Json[]): void => onChange(list.length ? list : undefined);
  return (
    <fieldset id={id} class="several" aria-label={name}>
      {options.map((option, at) => (
        <Checkbox
          key={at}
          checked={chosen.some((each) => sameJson(each, option))}
          onChange={(on) => set(on ? [...chosen, option] : chosen.filter((each) => !sameJson(each, option)))}
        >
          {escapeInvisible(textOf(option))}
        </Checkbox>
      ))}
    </fieldset>
  );
}

/** Text that is not what the schema asks for is sent as text, so that the schema's own error names it. */
function Typed({ id, name, schema, seen, value, onChange }: Control): VNode {
  const type = typeName(schema);
  const parse = (text: string): Json | undefined => {
    const parsed = type === 'string' ? undefined : tryParseJson(text);
    return text === '' ? undefined : parsed === undefined ? text : parsed;
  };
  const [typed, setTyped] = useState('');
  // "1." and "[1, " stay as they are while the user types.
  const text = sameJson(parse(typed), value) ? typed : value === undefined ? '' : textOf(value);
  const common = {
    id,
    value: text,
    spellcheck: false,
    'aria-describedby': `${id}-about`,
    placeholder:
      schema.default !== undefined ? `default: ${show(schema.default, 60)}` : { array: '[ … ]', object: '{ … }' }[type],
    onInput: ({ currentTarget }: { currentTarget: { value: string } }): void => {
      setTyped(currentTarget.value);
      onChange(parse(currentTarget.value));
    },
  };
  if (type === 'array' || type === 'object' || text.includes('\n'))
    return <textarea {...common} class="json" rows={2} />;
  const related = seen.filter(
    (part) => typeof part.value !== 'object' && !isRedacted(part.value) && areRelated(name, fieldOf(part.path)),
  );
  const suggestions = [...new Set(related.map((part) => textOf(part.value)))].slice(0, MOST_SUGGESTIONS);
  return (
    <>
      <input {...common} type="text" autocomplete="off" list={`${id}-seen`} />
      <datalist id={`${id}-seen`}>
        {suggestions.map((each) => (
          <option key={each} value={each} />
        ))}
      </datalist>
    </>
  );
}

function control(props: Control): VNode {
  const { schema, root, value, onChange, depth = 0 } = props;
  if (optionsOf(schema).length) return <Choice {...props} />;
  const options = typeOf(schema) === 'array' ? optionsOf(flatten(schema.items, root)) : [];
  if (options.length && options.length <= 24 && Array.isArray(value ?? []))
    return <Several {...props} options={options} />;
  const inner = value ?? {};
  if (!Object.keys(propertiesOf(schema)).length || depth >= DEEPEST || !isObject(inner)) return <Typed {...props} />;
  return (
    <fieldset id={props.id} class="nested" aria-label={props.name}>
      <Fields
        {...props}
        depth={depth + 1}
        value={inner}
        onChange={(next) => onChange(Object.keys(next).length ? next : undefined)}
      />
    </fieldset>
  );
}

function Property({ required, ...props }: Props & { name: string; required: boolean }): VNode {
  const id = useId();
  const { name, schema } = props;
  const limits = LIMITS.flatMap((key) => (schema[key] === undefined ? [] : `${key} ${show(schema[key], 40)}`));
  const about = [
    typeof schema.description === 'string' && schema.description,
    limits.length && `(${limits.join(', ')})`,
  ];
  return (
    <div class="property">
      <div class="name">
        <label for={id}>{escapeInvisible(name)}</label>
        <span class="muted">
          {typeName(schema)}
          {required && <b> required</b>}
        </span>
      </div>
      <div>
        {control({ ...props, id })}
        <p id={`${id}-about`} class="hint">
          {escapeInvisible(about.filter(Boolean).join(' '))}
        </p>
      </div>
    </div>
  );
}

/** A choice between shapes has no one form. */
function flat(schema: Json | undefined, root: JsonObject): JsonObject {
  const [first, second] = [0, 1].map((branch) => flatten(schema, root, (count) => Math.min(branch, count - 1))) as [
    JsonObject,
    JsonObject,
  ];
  return sameJson(first, second) || second.type === 'null' ? first : { description: first.description ?? '' };
}

export function Fields({ schema: given, root, seen, value, onChange, depth }: Props<JsonObject>): VNode {
  const schema = flatten(given, root);
  const properties = propertiesOf(schema);
  // What the JSON holds beyond the schema is sent, so it must be seen.
  const names = [...new Set([...Object.keys(properties), ...Object.keys(value)])];
  const set = (name: string, next: Json | undefined): void =>
    onChange(
      Object.fromEntries(
        Object.entries({ ...value, [name]: next }).filter(([, each]) => each !== undefined),
      ) as JsonObject,
    );
  if (!names.length) return <p class="muted">Its schema names no input.</p>;
  return (
    <div class="fields">
      {names.map((name) => (
        <Property
          key={name}
          {...{ name, root, seen, depth }}
          schema={flat(own(properties, name), root)}
          required={listAt(schema.required).includes(name)}
          value={own(value, name)}
          onChange={(next) => set(name, next)}
        />
      ))}
    </div>
  );
}
