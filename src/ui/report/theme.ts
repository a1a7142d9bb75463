const KEY = 'webmcp-proof:theme';
const { dataset } = document.documentElement;

/** A sandboxed artifact page has no storage, and then only forgets the choice. */
function stored(theme?: string): string | undefined {
  try {
    if (theme) localStorage.setItem(KEY, theme);
    return localStorage.getItem(KEY) ?? undefined;
  } catch {
    return undefined;
  }
}

export function restoreTheme(): void {
  const theme = stored();
  if (theme) dataset.theme = theme;
}

export function switchTheme(): void {
  const dark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = dark ? 'light' : 'dark';
  stored(dataset.theme);
}
