import shutil

import pytest
from helpers import write
from playwright.sync_api import expect, sync_playwright

ATTACK = "<script>document.title='x'</script><img src=x>"


def test_the_report_in_a_browser(spark, store, wsd, tmp_path):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Install Chromium to drive the report.")
    lines = [
        f"{ATTACK} The {n} otters swam to the steep bank of the river."
        for n in ("two", "old", "wet")
    ]
    wsd("mine", write(tmp_path / "more.txt", *lines), "--out", store)
    wsd("report", store, "--out", tmp_path / "report.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator("main")).to_contain_text("candidate rules")
        page.get_by_text(" added").click()
        expect(page.get_by_role("link", name="steep bank", exact=True)).to_be_visible()

        page.get_by_role("searchbox").fill("Ban")
        expect(page.locator("#results a")).to_have_count(1)
        page.locator("#results a").click()
        expect(page.locator("main h3")).to_have_count(2)
        example = (
            page.locator(".example", has_text="wet otters")
            .or_(page.locator(".example", has_text="old otters"))
            .first
        )
        expect(example).to_contain_text(ATTACK)
        expect(example.locator("mark")).to_have_text("bank")
        assert page.locator("main script, main img").count() == 0 and page.title() != "x"
        assert len(requests) == 1 and not errors

        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
