import type { RunView } from '../view.ts';

export const evalView = {} as RunView<'eval'>;
