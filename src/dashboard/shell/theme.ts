const STORED_AS = 'surf-theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

const systemTheme = (): string => (systemIsDark.matches ? 'dark' : 'light');

export function applyTheme(): void {
  document.documentElement.dataset.theme = localStorage.getItem(STORED_AS) ?? systemTheme();
}

/** Switches between light and dark. Once it is back at the system's theme, the page follows the system again. */
export function switchTheme(): void {
  const next = document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark';
  if (next === systemTheme()) localStorage.removeItem(STORED_AS);
  else localStorage.setItem(STORED_AS, next);
  applyTheme();
}

systemIsDark.addEventListener('change', applyTheme);
