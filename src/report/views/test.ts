import type { RunView } from '../view.ts';

export const testView = {} as RunView<'test'>;
