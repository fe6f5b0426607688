"""The pages in a real browser, and the other reports through real parsers."""

import json
import os
import shutil
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from selenium import webdriver
from selenium.webdriver import Keys

import fxreel
from helpers import SMALL, close, read_image, run, write

AWKWARD = '<b>&"*x*|`'


@pytest.fixture(scope="module")
def browser():
    if not (shutil.which("chromedriver") or os.getenv("CI")):
        pytest.skip("needs chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    quiet = "background-networking component-update sync quic gpu dev-shm-usage"
    for flag in (
        "headless",
        "no-sandbox",
        "no-first-run",
        *(f"disable-{x}" for x in quiet.split()),
    ):
        options.add_argument(f"--{flag}")
    options.add_argument("--window-size=1400,1200")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def checked():
    named = f"name: '{AWKWARD}'\nbackground: navy\n{SMALL}"
    fxreel.check([write("fx/a.yaml"), write("fx/z.yaml", named)], "golden", update=True, jobs=1)
    write("fx/z.yaml", named.replace("navy", "maroon")), write("fx/bad.yaml", "emitters: </script>")
    reports = "--report r --junit junit.xml --markdown summary.md --json"
    done = run("check", "fx", "--golden", "golden", *reports.split())
    assert done.returncode == 2
    return json.loads(done.stdout)


@pytest.mark.posix
def test_a_name_stays_text_in_json_junit_and_markdown(checked):
    assert [job["name"] for job in checked["jobs"]] == ["a", "bad", AWKWARD]
    suite = ElementTree.parse("junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert suite[2].get("name") == AWKWARD and "background was" in suite[2].find("failure").text
    html = MarkdownIt().enable("table").render(Path("summary.md").read_text())
    rows = ElementTree.fromstring(f"<p>{html.replace('<br>', ' ')}</p>").findall(".//tbody/tr")
    assert [(row[0].text, row[1].text) for row in rows] == [
        ("bad", "failed"),
        (AWKWARD, "different"),
    ]


def test_the_report_in_a_browser(checked, browser):
    def find(selector):
        return browser.find_element("css selector", selector)

    def corners(selector):
        return read_image(BytesIO(find(selector).screenshot_as_png))[5, [9, -9], :3]

    browser.get(Path(shutil.move("r/index.html", "alone.html")).absolute().as_uri())
    headings = [each.text for each in browser.find_elements("tag name", "h2")]
    assert headings == ["failed bad", f"different {AWKWARD}", "same a"]
    assert not browser.find_elements("tag name", "b") and not browser.get_log("browser")
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0

    navy, maroon = [0, 0, 128], [128, 0, 0]
    close(corners(".tools .frame"), [navy, maroon])
    find(".wipe").send_keys(Keys.END)
    close(corners(".tools .frame"), navy)
    find(".wipe").send_keys(Keys.HOME)
    close(corners(".tools .frame"), maroon)
    assert corners("[data-shows=heat]")[:, 0].min() == 255

    shown = []
    for key in (Keys.HOME, Keys.RIGHT, Keys.END):
        find(".scrub").send_keys(key)
        shown.append((find("output").text, find("[data-shows=actual]").get_attribute("src")))
    assert [label for label, _ in shown] == [f"frame {n}: differs" for n in (0, 1, 4)]
    assert len({source for _, source in shown}) == 3
    assert find("svg .line").get_attribute("d").count("L") == 4


def test_the_gallery_in_a_browser(browser):
    effect = write("a.yaml", f"name: '{AWKWARD}#?%'\n{SMALL}")
    fxreel.batch([effect], "reel", formats=["webm"], transparent=True)
    browser.get(Path("reel/index.html").absolute().as_uri())
    assert browser.find_element("tag name", "h2").text == f"{AWKWARD}#?%"
    script = """const video = document.querySelector("video");
        video.play().then(() => arguments[0]([video.videoWidth, video.duration]))"""
    assert browser.execute_async_script(script) == [64, 0.5]
