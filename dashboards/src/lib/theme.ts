import { Store } from "./store";

type Theme = "light" | "dark";

const key = "kubewitness.theme";
const systemDark = matchMedia("(prefers-color-scheme: dark)");

function preferred(): Theme {
  const chosen = localStorage.getItem(key);
  if (chosen === "light" || chosen === "dark") return chosen;
  return systemDark.matches ? "dark" : "light";
}

export const theme = new Store(preferred());

export function applyTheme(): void {
  document.documentElement.dataset.theme = preferred();
  theme.set(preferred());
}

export function toggleTheme(): void {
  localStorage.setItem(key, theme.value === "dark" ? "light" : "dark");
  applyTheme();
}

systemDark.addEventListener("change", applyTheme);
