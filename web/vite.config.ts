import { defineConfig } from "vite";

export default defineConfig({
  build: {
    target: "es2022",
    // The page's CSP refuses fonts and scripts in data: URLs.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    rollupOptions: {
      // Libraries mark modules "use client", which means nothing in a single-page app.
      onwarn: (warning, warn) => warning.code === "MODULE_LEVEL_DIRECTIVE" || warn(warning),
    },
  },
});
