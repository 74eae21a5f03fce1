"""The real site in a process of its own, and a real browser that notes whatever goes wrong."""

import html
import os
import re
import shutil
import subprocess
from contextlib import contextmanager

from support.runs import NETCOG

EVIL = "<img src=x onerror=alert(1)>"

_QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


def text_of(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def post(client, address, **fields):
    page = client.get(address)
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text)[1]
    return client.post(address, {"csrfmiddlewaretoken": token, **fields})


def chromium_path():
    """The headless shell draws the same pages, without the cost of a browser's own window."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def serving(storage_root, *flags, **environment):
    """Yields the site's address, without a final slash."""
    server = subprocess.Popen(
        [*NETCOG, "serve", "--port", "0", *flags],
        env=os.environ | {"NETCOG_STORAGE": str(storage_root)} | environment,
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        yield re.search(r"http://[^/]+", server.stdout.readline())[0]
    finally:
        server.kill()
        server.wait()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium_path(), args=_QUIET)
        yield browser
        browser.close()


@contextmanager
def watched_page(browser, site, width=1366, height=768):
    """A page that fails on a console error, a dialog, or a request to any other host."""
    context = browser.new_context(base_url=site, viewport={"width": width, "height": height})
    page, faults = context.new_page(), []
    page.set_default_timeout(20_000)
    page.on("console", lambda note: note.type == "error" and faults.append(note.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    ours = (f"{site}/", "data:", "blob:")
    context.on("request", lambda sent: sent.url.startswith(ours) or faults.append(sent.url))
    try:
        yield page
    finally:
        context.close()
    assert not faults, faults
