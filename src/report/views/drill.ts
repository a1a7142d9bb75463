import type { RunView } from '../view.ts';

export const drillView = {} as RunView<'drill'>;
