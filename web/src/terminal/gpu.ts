import type { Terminal } from "@xterm/xterm";

let hasGpu: boolean | undefined;

/** WebGL in software is slower than the DOM renderer that xterm.js starts with. */
function detectGpu(): boolean {
  const context = document
    .createElement("canvas")
    .getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  const info = context?.getExtension("WEBGL_debug_renderer_info");
  const renderer = info ? String(context?.getParameter(info.UNMASKED_RENDERER_WEBGL)) : "";
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return context !== null && !/swiftshader|llvmpipe/i.test(renderer);
}

/** Draws with WebGL until the returned function is called. The renderers' cells differ in size. */
export function drawOnGpu(terminal: Terminal, onRendererChange: () => void): () => void {
  hasGpu ??= detectGpu();
  if (!hasGpu) return () => {};
  let stopped = false;
  let addon: { dispose(): void } | undefined;
  import("@xterm/addon-webgl").then(({ WebglAddon }) => {
    if (stopped) return;
    const webgl = new WebglAddon();
    webgl.onContextLoss(() => {
      webgl.dispose();
      onRendererChange();
    });
    terminal.loadAddon(webgl);
    addon = webgl;
    onRendererChange();
  });
  return () => {
    stopped = true;
    addon?.dispose();
  };
}
