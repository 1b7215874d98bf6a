"""The real page with its real plots, in a browser."""

import base64
import re
from xml.etree import ElementTree

import pytest
from PIL import Image

from training import write_report

from ..evaluation.support import copy_run
from ..play.conftest import browser, compiled, page  # noqa: F401 - fixtures
from .conftest import FROZEN_RUN

NAME = "b&<i>$x^$é♠漢"


@pytest.fixture(scope="module")
def index(tiny_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    other = copy_run(FROZEN_RUN, folder / NAME, "game={}", seed=1)
    return write_report([tiny_run, other], folder / "report", deals=6)


def test_the_page_is_self_contained_and_names_stay_text(index):
    html = index.read_text(encoding="utf-8")
    assert "<i>" not in html and "b&amp;&lt;i&gt;$x^$" in html
    plots = list(index.parent.glob("*.png"))
    assert re.findall(r'src="(.{5})', html) == ["data:"] * len(plots)
    links = re.findall(r'href="(.*?)"', html)
    assert sorted([*links, index.name]) == sorted(path.name for path in index.parent.iterdir())
    assert {"strength", "learning", "diagnostics", "ladder-1", "side-by-side-1"} <= {
        p.stem for p in plots
    }
    for path in plots:
        with Image.open(path) as plot:
            assert plot.width > 1000
    assert NAME in ElementTree.parse(index.with_name("side-by-side-1.svg")).getroot().itertext()


@pytest.mark.parametrize("size", [(390, 844), (844, 390), (1366, 650)], ids=str)
def test_the_verdict_is_on_the_first_screen_and_plots_can_be_read(size, index, page):  # noqa: F811
    width, height = size
    page.set_viewport_size({"width": width, "height": height})
    page.goto(index.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    verdict = page.locator(".verdict").bounding_box()
    assert verdict["y"] + verdict["height"] <= height
    pair = page.locator("p strong").bounding_box()
    assert pair["x"] + pair["width"] <= width
    page.click("summary")
    tables = page.locator(".table")
    assert tables.evaluate_all("boxes => boxes.every(box => box.scrollWidth <= box.clientWidth)")

    shown = page.evaluate("[...document.images].map(i => [i.currentSrc, i.width, i.naturalWidth])")
    assert len(shown) >= 5
    for source, pixels, loaded in shown:
        svg = base64.b64decode(source.partition(",")[2]).decode()
        units = float(ElementTree.fromstring(svg).get("viewBox").split()[2])
        smallest = min(map(float, re.findall(r"font(?:-size)?: ([\d.]+)px", svg)))
        assert loaded and smallest * pixels / units >= 10
