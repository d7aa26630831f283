// Builds aside, then moves files in with index.html last, so that a running server never serves half a build.
import { mkdir, mkdtemp, readdir, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "vite";

const root = fileURLToPath(new URL("..", import.meta.url));
const target = join(root, "../studio/server/static");
// An open page may still ask for chunks of the build before. `--clean` keeps none, for a wheel.
const keepMs = process.argv.includes("--clean") ? 0 : 10 * 60 * 1000;

async function publish(staging) {
  const assets = await readdir(join(staging, "assets"));
  const others = (await readdir(staging)).filter((name) => name !== "assets" && name !== "index.html");
  for (const name of [...assets.map((each) => join("assets", each)), ...others, "index.html"]) {
    await rename(join(staging, name), join(target, name));
  }
  return new Set(assets);
}

async function prune(current) {
  for (const name of await readdir(join(target, "assets"))) {
    const path = join(target, "assets", name);
    const info = current.has(name) ? null : await stat(path).catch(() => null);
    if (info && Date.now() - info.mtimeMs >= keepMs) await rm(path, { force: true });
  }
}

await mkdir(join(target, "assets"), { recursive: true });
const staging = await mkdtemp(join(target, ".build-"));
try {
  await build({ root, build: { outDir: staging, emptyOutDir: true } });
  await prune(await publish(staging));
} finally {
  await rm(staging, { recursive: true, force: true });
}
