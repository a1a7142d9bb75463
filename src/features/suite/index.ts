// Code is loaded on demand, so that a command loads only what it uses.
export const loadTestView = () => import('./view/view.ts');
