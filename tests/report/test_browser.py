"""Each kind of page, in a real browser."""

import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import made_up
from harness.report import benchmark, forecast, formats, gate, history, plan, stress
from harness.results import storage
from harness.results.comparison import compare
from support import CHECKOUT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
SCREENS = {1280: 720, 375: 667}
PAGES = ["benchmark", "long names", "comparison", "history", "stress", "advice", "forecast", "plan"]
LONG = "parquet_by_month_of_order_sorted_by_customer"
# Whatever sticks out of the screen or of its own box, and each label that leaves its chart.
OVERFLOWS = """() => [...document.querySelectorAll("main *")].filter(each => {
    const box = each.getBoundingClientRect(), chart = each.closest("svg");
    if (each.closest("details pre")) return false;  // it scrolls
    if (!chart) return box.right > innerWidth || each.scrollWidth > Math.ceil(box.width) + 1;
    const frame = chart.getBoundingClientRect();
    return each.tagName == "text" && (box.left < frame.left - 8 || box.right > frame.right + 8);
}).map(each => each.textContent.slice(0, 80))"""
BROKEN_WORDS = """() => [...document.querySelectorAll("td, td a")].flatMap(cell =>
    [...cell.childNodes].filter(node => node.nodeType == Node.TEXT_NODE).flatMap(node =>
        [...node.data.matchAll(/[A-Za-z0-9_.]+/g)].filter(word => {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            return range.getClientRects().length > 1;
        }).map(word => word[0])))"""

pytestmark = [pytest.mark.thorough, pytest.mark.skipif(not CHROMIUM, reason="needs chromium")]


def reports(folder):
    runs = [storage.read(CHECKOUT / "reports/example") for _ in range(4)]
    for days, run in enumerate(runs):
        run.run.started += timedelta(days)
        run.run.commit = str(days) * 40
        if days > 1:
            made_up.slow_down(run.measurements[10], 2.5)
            run.environment.settings["hive.vectorized.execution.enabled"] = False
        made_up.store(run, folder / str(days))
    wordy = made_up.result(layouts={"text": 8, LONG: 1, f"{LONG}_2": 2}, queries=[LONG, "q"])
    wordy.run.complete = False
    made_up.slow_down(wordy.measurements[1], 9)
    wordy.queries[1].weight = 50
    places = Path("reports/base"), Path("reports/regression-20200303-120000")
    yield benchmark.report(runs[0])
    yield benchmark.report(wordy)
    yield gate.report(compare(runs[0], runs[3]), places)
    yield history.report(folder)
    yield stress.report(made_up.stressed())
    yield benchmark.report(made_up.result().model_copy(update={"forecast": made_up.predicted()}))
    yield forecast.report(made_up.predicted(is_prediction_only=True))
    yield plan.report(made_up.warehouse_plan())


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder, opened, noises = tmp_path_factory.mktemp("pages"), {}, []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        for name, report in zip(PAGES, reports(folder), strict=True):
            file, page = folder / f"{name}.html", browser.new_page(offline=True)
            formats.write(report, file)
            page.on("request", lambda request: noises.append(request.url))
            page.on("console", lambda message: noises.append(message.text))
            page.goto(file.as_uri())
            assert noises.pop() == file.as_uri() and not noises
            opened[name] = page
        yield opened


@pytest.fixture
def page(pages):
    page = pages["benchmark"]
    page.emulate_media(media="screen")
    page.reload()
    return page


def style(locator, name):
    return locator.first.evaluate(f"element => getComputedStyle(element).{name}")


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", SCREENS)
@pytest.mark.parametrize("name", PAGES)
def test_the_decision_is_on_the_first_screen_and_nothing_overflows(pages, name, width, scheme):
    page = pages[name]
    page.emulate_media(media="screen", color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": SCREENS[width]})
    decision = page.locator("#decision")
    box = decision.bounding_box()
    assert box["y"] >= 0 and box["y"] + box["height"] <= SCREENS[width]
    assert decision.locator("svg text").first.bounding_box()["height"] >= 10
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(OVERFLOWS) == []
    assert page.locator("td:not(:visible):not(:empty)").count() == 0
    assert style(page.locator("body"), "color") == style(page.locator("svg text"), "fill")
    assert "`" not in "".join(page.locator("main :is(p, dd, td, h1, h2, h3)").all_inner_texts())


@pytest.mark.parametrize("width", [700, 1000, 1280])
@pytest.mark.parametrize("name", PAGES)
def test_no_name_in_a_table_breaks_in_the_middle(pages, name, width):
    pages[name].set_viewport_size({"width": width, "height": 700})
    assert pages[name].evaluate(BROKEN_WORDS) == pages[name].evaluate(OVERFLOWS) == []


def test_each_query_links_to_its_section_and_the_recommended_bar_is_marked(page):
    links = page.locator("td a").all()
    assert len(links) > 16
    for link in links:
        assert page.locator(link.get_attribute("href")).inner_text() == link.inner_text()
    assert "▲ recommended" in "".join(page.locator("#decision svg text").all_text_contents())


def test_a_plan_keeps_its_indentation_on_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 667})
    page.locator("summary").first.click()
    plan = page.locator("details pre").first
    lines = plan.inner_text().rstrip().count("\n") + 1
    assert plan.bounding_box()["height"] < (lines + 3) * float(style(plan, "lineHeight")[:-2])


def test_the_history_marks_the_date_of_its_headline(pages):
    decision = pages["history"].locator("#decision")
    date = decision.locator(".lead").inner_text().rpartition("since ")[2].rstrip(".")
    assert date in decision.locator("svg text").all_text_contents()
    assert decision.locator("#highlight").count() == 1


def test_no_label_is_cut_off(pages):
    labels = pages["long names"].locator("#decision svg text").all_text_contents()
    assert f"{LONG}_2" in "".join(labels)


def test_every_timed_run_is_drawn(page):
    assert page.locator(".gallery [id^=runs] use").count() == 16 * 3


def test_every_candidate_is_drawn_and_two_are_marked(pages):
    chart = pages["forecast"].locator("figure:has(#candidates)")
    assert chart.locator("#candidates use").count() == 204
    assert {"starting", "recommended"} <= set(chart.locator("text").all_text_contents())


def test_each_link_of_the_contents_leads_to_its_heading(page):
    links = page.locator("nav a").all()
    assert len(links) > 4
    for link in links:
        assert page.locator(link.get_attribute("href")).inner_text() == link.inner_text()


def test_each_change_of_a_plan_links_to_its_evidence(pages):
    links = pages["plan"].locator("td a[href^='#']").all()
    assert len(links) == 25
    for link in links:
        assert pages["plan"].locator(link.get_attribute("href")).inner_text() == link.inner_text()


def test_a_click_selects_the_script(page):
    page.locator(".script").click()
    script = (CHECKOUT / "reports/example/advice.sql").read_text("utf-8")
    assert page.evaluate("getSelection().toString()").strip() == script.strip()
    with page.expect_download() as download:  # the page lies in a folder without the script
        page.locator("a[download]").click()
    assert Path(download.value.path()).read_text("utf-8") == script


def test_a_plan_is_folded_on_a_screen_and_printed_in_black(page):
    plan = page.locator("details").first
    folded = plan.bounding_box()["height"]
    page.emulate_media(media="print", color_scheme="dark")
    assert plan.bounding_box()["height"] > 10 * folded
    assert "TableScan" in plan.inner_text()
    assert style(page.locator("svg text"), "fill") == "rgb(28, 33, 40)"
