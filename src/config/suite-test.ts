// A test as the suite runner takes it, whether a suite or an eval file holds it.
import type { Path } from '../model/path.ts';
import type { Json } from '../util/json.ts';
import type { SourceLocation } from '../util/source.ts';
import type { StateChoice, StepList } from './steps.ts';

export type Isolation = 'context' | 'storage';

/** A value with its place in a file. `locate` takes a path inside the value. */
export interface Placed<T> {
  value: T;
  locate(path: Path): SourceLocation;
}

/** A test with all that its suite says for it. */
export interface SuiteTest {
  name: string;
  location: SourceLocation;
  /** The folder of its file. */
  dir: string;
  steps: StepList;
  /** Absent: the base URL. */
  url?: Placed<string>;
  /** In order: each may refer to those before it. */
  vars?: (Placed<Json> & { name: string })[];
  state?: StateChoice;
  setup?: StepList;
  teardown?: StepList;
  serial?: boolean;
  /** Absent: the configured one. */
  storageState?: Placed<string | null>;
  blockWrites?: boolean | 'after-load';
  isolation?: Isolation;
  /** The reason. */
  skip?: string;
  /** Then `steps` is empty. */
  drill?: Placed<object>;
  /** Made from an eval case. */
  replayed?: true;
}
