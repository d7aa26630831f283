"""The JavaScript that a browser fetches to draw the sample project's map."""

import gzip
import shutil
from collections.abc import Iterator
from urllib.parse import urlsplit

from bench.measure import Bench, BenchError, require
from bench.results import Case
from bench.servers import Studio, studio

LAYOUT_WORKER = "elk-worker"
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def javascript(bench: Bench) -> Iterator[Case]:
    # Imported late: a library that the Studio shares with this process would lower its PSS.
    from studio.templates.scaffold import copy_sample

    copy_sample((scratch := bench.folder()) / "project")
    with studio(scratch) as server:
        paths = _scripts_fetched(server)
        sizes = {path: len(gzip.compress(server.client.fetch("GET", path))) / 1000 for path in sorted(paths)}
    require(sizes, "The browser fetched no JavaScript.")
    note = ", ".join(f"{path.rpartition('/')[2]} {size:.0f} kB" for path, size in sizes.items()) + "."
    page = sum(size for path, size in sizes.items() if LAYOUT_WORKER not in path)
    yield Case("First-load JavaScript, less the layout worker", "kB", {"gzipped": page}, under=175)
    yield Case("First-load JavaScript, all", "kB", {"gzipped": sum(sizes.values())}, under=175, note=note)


def _scripts_fetched(server: Studio) -> set[str]:
    from playwright.sync_api import Error, sync_playwright

    code = server.client.post("/api/launch-codes", {})["code"]
    installed = next(filter(None, map(shutil.which, BROWSERS)), None)
    paths: set[str] = set()
    try:
        with sync_playwright() as playwright:  # Leaving it ends the browser.
            browser = playwright.chromium.launch(executable_path=installed, args=QUIET)
            context = browser.new_context(viewport={"width": 1440, "height": 900})
            context.on("request", lambda request: paths.add(urlsplit(request.url).path))
            page = context.new_page()
            page.goto(f"http://127.0.0.1:{server.client.port}/?project={server.project}#code={code}")
            board = page.get_by_role("group", name="Agent Map")
            board.get_by_role("button", name="refund", exact=True).wait_for()
            page.wait_for_load_state("networkidle")
    except Error as error:
        raise BenchError(f"The browser did not draw the map: {error.message}") from None
    return {path for path in paths if path.endswith((".js", ".mjs"))}
