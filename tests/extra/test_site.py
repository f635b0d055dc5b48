"""The site that `make html` builds, read from disk in Chromium."""

import runpy
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    site = tmp_path_factory.mktemp("site").resolve()
    runpy.run_path(ROOT / "tools" / "make_site.py")["build"](site)
    paths = [path for path in site.rglob("*.html") if "mathjax" not in path.parts]
    assert len(paths) > len([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("docs/*.md")])
    return {path: BeautifulSoup(path.read_text("utf-8"), "html.parser") for path in paths}


def test_every_link_and_anchor_resolves(pages):
    broken = []
    for path, soup in pages.items():
        for tag in soup.select("[href], [src]"):
            url = urlsplit(tag.get("href") or tag["src"])
            if url.scheme:
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            anchored = (
                target not in pages or not url.fragment or pages[target].find(id=url.fragment)
            )
            if not (target.is_file() and anchored):
                broken.append(f"{path.name}: {url.geturl()}")
    assert broken == []


def test_equations_render_and_nothing_is_fetched_from_outside(pages):
    chromium = shutil.which("chromium") or pytest.fail("This test needs chromium on PATH.")
    problems, failed, n_equations = [], set(), 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        page.on("requestfailed", lambda request: failed.add(request.url))
        for path in pages:
            page.goto(path.as_uri())
            page.evaluate("new Promise(done => MathJax.Hub.Queue(() => done()))")
            n_equations += page.locator(".MathJax .math").count()
            errors = page.locator(".merror, .MathJax_Error").all_text_contents()
            page.evaluate("document.querySelectorAll('pre, code').forEach(tag => tag.remove())")
            errors += [line for line in page.inner_text("main").splitlines() if "$$" in line]
            problems += [f"{path.name}: {error}" for error in errors]
    assert problems == []
    assert failed <= {"about:blank"}  # MathJax probes for fonts with that address
    assert n_equations > 100
