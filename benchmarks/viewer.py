"""Speed of the site's town view, in a real server and Chromium.

See docs/reference/benchmarks.md.
"""

import random
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from harness import Result, in_fresh_process, median_of, report
from netcog.api import open_run, start_run

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.site import serving

TOWN = "base_the_ville_n25"
DAY = 8640
JUMPS = 30
VIEWERS = 5

# Times are the page's own. The timer after a frame fires once that frame has been painted.
WHEN_DRAWN = """
window.whenDrawn = () => new Promise((resolve) => {
  const observer = new MutationObserver(() => {
    observer.disconnect();
    setTimeout(() => resolve(performance.now()));
  });
  observer.observe(document, { subtree: true, attributeFilter: ["data-step"] });
});
window.firstPicture = whenDrawn();
"""
JUMP = """async (step) => {
  const began = performance.now();
  document.getElementById("jump-step").value = step;
  document.getElementById("jump").requestSubmit();
  let ended;
  do ended = await whenDrawn();
  while (document.getElementById("map").dataset.step !== String(step));
  return ended - began;
}"""


@contextmanager
def viewing(browser: Browser, address: str) -> Iterator[Page]:
    """A laptop's window with an empty cache, once it has drawn the town."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.add_init_script(WHEN_DRAWN)
        page.goto(address)
        page.evaluate("firstPicture")
        yield page


def first_picture_seconds(browser: Browser, storage: Path) -> float:
    """From asking for the page, which is the first that its server is asked for."""
    with serving(storage) as site, viewing(browser, f"{site}/runs/days/") as page:
        return float(page.evaluate("firstPicture")) / 1000


def jump_milliseconds(browser: Browser, site: str) -> list[float]:
    """Each to a different hour, and none to one that the page has, so that all are fetched."""
    dice = random.Random(0)
    hours = dice.sample(range(2 * DAY // 360 - 1), JUMPS)
    times = []
    with viewing(browser, f"{site}/runs/days/") as page:
        # The feed fetches the hour before, so earlier hours go first.
        for hour in sorted(hours):
            page.wait_for_timeout(200)
            times.append(page.evaluate(JUMP, 360 * hour + dice.randrange(360)))
    return times


def engine_cpu_seconds(storage: Path, name: str) -> float:
    began = time.process_time()
    with open_run(name, storage=storage) as run:
        run.step(DAY)
    return time.process_time() - began


def watched_cpu_seconds(browser: Browser, site: str, storage: Path, viewers: int) -> float:
    """The same third day every time, followed live by so many viewers."""
    name = f"watched-{len(list(storage.iterdir()))}"
    start_run(name, "days", storage=storage).close()
    with ExitStack() as stack:
        address = f"{site}/runs/{name}/"
        pages = [stack.enter_context(viewing(browser, address)) for _ in range(viewers)]
        seconds = in_fresh_process(engine_cpu_seconds, storage, name)
        for page in pages:
            page.wait_for_selector(f'#map[data-step="{3 * DAY}"]')
    return seconds


def main(browser: Browser, storage: Path) -> None:
    with start_run("days", TOWN, storage=storage) as run:
        run.step(2 * DAY)
    first = median_of(lambda _: first_picture_seconds(browser, storage))
    with serving(storage) as site:
        jumps = jump_milliseconds(browser, site)

        def percent_more(_: int) -> float:
            alone = watched_cpu_seconds(browser, site, storage, 0)
            return 100 * (watched_cpu_seconds(browser, site, storage, VIEWERS) / alone - 1)

        slowing = median_of(percent_more, repeats=3)
    report(
        [
            Result("First picture of 25 agents and two days, all cold", first, "s", 1.5),
            Result(f"Slowest of {JUMPS} jumps to a step", max(jumps), "ms", 150),
            Result("Median jump", statistics.median(jumps), "ms"),
            Result(f"More CPU for the engine, with {VIEWERS} live viewers", slowing, "%", 10),
        ]
    )


if __name__ == "__main__":
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        sys.exit("This needs chromium on PATH.")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        main(driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"]), Path(folder))
