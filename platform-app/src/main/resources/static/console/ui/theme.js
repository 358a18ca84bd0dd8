const root = document.documentElement;
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

function apply() {
  root.dataset.theme = localStorage.getItem('theme') ?? (systemIsDark.matches ? 'dark' : 'light');
}

export function toggleTheme() {
  localStorage.setItem('theme', root.dataset.theme === 'dark' ? 'light' : 'dark');
  apply();
}

export const theme = () => root.dataset.theme;

export const colour = (name) => getComputedStyle(root).getPropertyValue(`--${name}`);

systemIsDark.addEventListener('change', apply);
apply();
