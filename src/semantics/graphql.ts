import type { DocumentNode, OperationDefinitionNode, SelectionNode } from 'graphql';
import { parse } from 'graphql/language/parser.js';
import { isObject, type Json, tryParseJson } from '../util/json.ts';

/** One of the things that a request asks for. `kind` is set only where the protocol itself says. */
export interface Operation {
  name: string;
  kind?: 'read' | 'write';
}

const REQUEST_KEY = /^(query|variables|operationName|extensions|id|documentId|doc_id)$/;

function parseDocument(source: Json | undefined): OperationDefinitionNode[] {
  if (typeof source !== 'string' || !source.includes('{')) return [];
  let document: DocumentNode;
  try {
    document = parse(source, { noLocation: true });
  } catch {
    return [];
  }
  return document.definitions.filter((definition) => definition.kind === 'OperationDefinition');
}

function namesOf(selection: SelectionNode): string[] {
  if ('name' in selection) return [selection.name.value];
  return selection.typeCondition ? ['on', selection.typeCondition.name.value] : [];
}

const rootFields = ({ selectionSet }: OperationDefinitionNode): string[] => selectionSet.selections.flatMap(namesOf);

/** The root fields of a document's mutations. Routines store them. */
export function mutationFields(source: Json | undefined): string[] {
  return parseDocument(source).flatMap((each) => (each.operation === 'mutation' ? rootFields(each) : []));
}

function persistedId({ extensions, documentId, doc_id }: Record<string, Json>): Json | undefined {
  const parsed = typeof extensions === 'string' ? tryParseJson(extensions) : extensions;
  if (!isObject(parsed) || !isObject(parsed.persistedQuery)) return documentId ?? doc_id;
  return parsed.persistedQuery.sha256Hash ?? '';
}

/** What a GraphQL request would run: its operation's name, or else its root fields. Undefined if it is not one. */
export function graphqlOperations(request: Json | undefined, url: string): Operation[] | undefined {
  if (!isObject(request)) return undefined;
  const { query, operationName, variables } = request;
  const all = parseDocument(query);
  if (!all.length) {
    const id = persistedId(request);
    const isPersisted = id !== undefined && (variables !== undefined || 'extensions' in request);
    return isPersisted ? [{ name: [operationName, id].find((each) => typeof each === 'string') ?? '' }] : undefined;
  }
  const named = all.filter(({ name }) => name !== undefined && name.value === operationName);
  const operations = (named.length ? named : all).flatMap((each): Operation[] => {
    const kind = each.operation === 'mutation' ? 'write' : 'read';
    const [name = '', ...more] = each.name ? [each.name.value] : rootFields(each);
    return [name, ...more].map((one) => ({ name: one, kind }));
  });
  if (operations.some(({ kind }) => kind === 'write')) return operations;
  // A REST body can hold a query too: beside other fields, as in a saved report, or as a search for "{shoes}".
  const isWhole = Object.keys(request).every((key) => REQUEST_KEY.test(key));
  const isEndpoint = /graphql|\bgql\b/i.test(URL.parse(url)?.pathname ?? '');
  const isBare = /^\s*\{[^{(]*$/.test(String(query)) && variables === undefined && operationName === undefined;
  return isWhole && (isEndpoint || (!isBare && !('id' in request))) ? operations : undefined;
}
