import type { ISearchOptions } from "@xterm/addon-search";
import type { ITheme } from "@xterm/xterm";
import type { Theme } from "../theme/theme";

export const FONT_SIZE = 13;

/** The sixteen colours that programs ask for by number. They are the terminal's, so they are not tokens. */
const PALETTES: Record<Theme, ITheme> = {
  light: {
    black: "#1b1c22",
    red: "#bb2630",
    green: "#17703f",
    yellow: "#8a5700",
    blue: "#2557c7",
    magenta: "#9137b5",
    cyan: "#0b6f7d",
    white: "#d0d1d9",
    brightBlack: "#626472",
    brightRed: "#d1343f",
    brightGreen: "#1d8149",
    brightYellow: "#9c6500",
    brightBlue: "#3568dd",
    brightMagenta: "#a547cb",
    brightCyan: "#0e7e8e",
    brightWhite: "#ffffff",
  },
  dark: {
    black: "#26282e",
    red: "#f2777d",
    green: "#5fcf8f",
    yellow: "#e8b553",
    blue: "#7aa5f8",
    magenta: "#cd94f0",
    cyan: "#5cc8d7",
    white: "#d0d1d9",
    brightBlack: "#858896",
    brightRed: "#ff9a9e",
    brightGreen: "#86e3ad",
    brightYellow: "#f5cf82",
    brightBlue: "#a0c0ff",
    brightMagenta: "#e0b5fa",
    brightCyan: "#8adee9",
    brightWhite: "#ffffff",
  },
};

export function token(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}

/** As #rrggbb, however the token is written or minified. */
function color(name: string): string {
  const context = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.fillStyle = token(name);
  return context.fillStyle;
}

export function terminalTheme(theme: Theme): ITheme & { foreground: string; background: string } {
  return {
    ...PALETTES[theme],
    foreground: color("--text"),
    background: color("--surface"),
    cursor: color("--text"),
    cursorAccent: color("--surface"),
    selectionBackground: `${color("--accent")}55`,
    selectionInactiveBackground: `${color("--accent")}33`,
  };
}

export function matchColors(): ISearchOptions["decorations"] {
  return {
    matchBackground: color("--warning-soft"),
    matchBorder: color("--warning"),
    matchOverviewRuler: color("--warning"),
    activeMatchBackground: color("--accent-soft"),
    activeMatchBorder: color("--accent-text"),
    activeMatchColorOverviewRuler: color("--accent-text"),
  };
}
