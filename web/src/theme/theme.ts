import { createPreference, createStore, useStore } from "../lib/store";

export type Theme = "light" | "dark";
export type ThemeChoice = Theme | "system";

export const themeChoice = createPreference<ThemeChoice>("theme", "system");

const systemDark = matchMedia("(prefers-color-scheme: dark)");
const theme = createStore<Theme>("light");

function apply() {
  const choice = themeChoice.get();
  const shown = choice === "dark" || (choice !== "light" && systemDark.matches) ? "dark" : "light";
  document.documentElement.dataset.theme = shown;
  theme.set(shown);
}

apply();
themeChoice.listen(apply);
systemDark.addEventListener("change", apply);

/** The theme on screen. The tokens have already changed when this does. */
export function useTheme(): Theme {
  return useStore(theme);
}
