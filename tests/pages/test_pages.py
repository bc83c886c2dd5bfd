"""The pages in Chromium, and the VCF in bcftools, as the `ctfrac` on the PATH writes them."""

import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

COHORT = 230


def need(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def ctfrac(*args):
    subprocess.run(["ctfrac", *args], check=True, capture_output=True)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    for name, fraction, count in [("case", "0.3", COHORT - 30), ("blank", "0", 30)]:
        ctfrac("simulate", "-o", folder / "wigs", "--name", name, "--fraction", fraction, f"-n{count}", "--depth=0.5")
    ctfrac("estimate", folder / "wigs", "--out", folder / "large")
    ctfrac(
        "estimate", *sorted(folder.glob("wigs/*_0[01][1-3].wig")), folder / "wigs/blank_01.wig", "-o", folder / "small"
    )
    rows = [
        f"wigs/{file}.wig,a rather long name {patient}-{month},P{patient},2024-0{month}-01"
        for patient in (1, 2, 3)
        for month, file in [(1, f"case_00{patient}"), (3, f"blank_0{patient}")]
    ]
    (folder / "sheet.csv").write_text("\n".join(["file,sample,patient,date", *rows]))
    ctfrac("track", "--sheet", folder / "sheet.csv", "--out", folder / "track")
    return folder


@pytest.fixture(scope="module")
def browser():
    program = need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def page(browser):
    """A tab that fails the test if a script throws, or anything but a page is loaded."""
    tab, faults = browser.new_page(viewport={"width": 1000, "height": 800}), []
    tab.on("pageerror", faults.append)
    tab.on("request", lambda request: request.resource_type == "document" or faults.append(request.url))
    yield tab
    tab.close()
    assert faults == []


def section(page, heading):
    return page.locator("section", has=page.get_by_role("heading", name=heading, exact=True))


def column(table, number):
    return [text.replace("\xa0", " ") for text in table.locator(f"tbody td:nth-child({number})").all_text_contents()]


def test_a_small_cohort_is_filtered_by_name_and_call(page, results):
    page.goto((results / "small/index.html").as_uri())
    samples = section(page, "Samples")
    samples.get_by_role("searchbox").fill("CASE_01")
    assert column(samples, 1) == ["case_011", "case_012", "case_013"]
    samples.get_by_role("searchbox").fill("")
    samples.get_by_role("combobox").select_option("detected")
    assert len(column(samples, 1)) == 6


def test_filters_sorting_and_the_limit_combine_and_survive_a_visit_to_a_report(page, results):
    page.goto((results / "large/index.html").as_uri())
    samples = section(page, "Samples")
    expect(samples.locator("output")).to_have_text(f"Showing 200 of {COHORT}")
    samples.get_by_role("button", name="Tumour fraction").click()
    shown = column(samples, 3)
    limits = [float(text[6:-1]) for text in shown if text.startswith("below")]
    fractions = [float(text[:-1]) for text in shown[len(limits) :]]
    assert len(limits) > 20
    assert (limits, fractions) == (sorted(limits), sorted(fractions))

    # Sorted the other way, the blanks lie beyond the limit.
    samples.get_by_role("button", name="Tumour fraction").click()
    samples.get_by_role("searchbox").fill("blank_1")
    samples.get_by_role("combobox").select_option("not detected")
    before = column(samples, 1)
    assert 8 <= len(before) <= 10
    for come_back in (page.get_by_role("link", name="All samples").click, page.go_back):
        samples.get_by_role("link").first.click()
        expect(page.get_by_role("heading", level=1)).to_have_text(before[0])
        assert "Probability of any tumour" not in page.content()
        come_back()
        expect(samples.get_by_role("searchbox")).to_have_value("blank_1")
        assert column(samples, 1) == before

    samples.get_by_role("searchbox").fill("")
    samples.get_by_role("combobox").select_option("")
    samples.get_by_role("button", name="Show all").click()
    expect(samples.locator("tbody tr:visible")).to_have_count(COHORT)
    for heading in ("Gains and losses", "Samples along the genome"):
        expect(section(page, heading).locator("svg[role=img]")).to_be_visible()
    assert column(section(page, "Recurrent genes"), 1)


def test_a_chromosome_has_bands_genes_and_values_on_hover(page, results):
    page.goto((results / "small/case_001.report.html").as_uri())
    view = section(page, "By chromosome")
    view.get_by_role("button", name="17", exact=True).click()
    assert view.locator(".band").count() == 24
    assert {"TP53", "ERBB2"} <= set(view.locator(".gene").all_text_contents())
    view.locator("svg[role=img]").hover(position={"x": 600, "y": 170})
    expect(view.locator("output")).to_contain_text("chr17:5")
    expect(view.locator("output")).to_contain_text("ratio")
    genes = section(page, "Genes")
    genes.get_by_role("searchbox").fill("kras")
    assert column(genes, 1) == ["KRAS"]


@pytest.mark.parametrize("path", ["small/case_001.report.html", "small/index.html", "track/trend.html"])
def test_labels_stay_readable_in_a_narrow_window_and_no_field_names_show(page, results, path):
    page.set_viewport_size({"width": 380, "height": 700})
    page.goto((results / path).as_uri())
    sizes = page.locator("svg text").evaluate_all(
        "all => all.map(text => parseFloat(getComputedStyle(text).fontSize) * "
        "Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b))"
    )
    assert min(sizes) >= 8
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert [word for word in page.inner_text("body").split() if "_" in word and word[:4] not in ("case", "blan")] == []


@pytest.mark.parametrize("path", ["small/case_001.report.html", "large/index.html", "track/trend.html"])
def test_no_printed_page_ends_with_a_heading(page, results, path):
    page.goto((results / path).as_uri())
    headings = set(page.locator("h2").all_text_contents())
    text = subprocess.check_output([need("pdftotext"), "-layout", "-", "-"], input=page.pdf(format="A4")).decode()
    last_lines = [sheet.strip().splitlines()[-1].strip() for sheet in text.split("\f") if sheet.strip()]
    assert len(last_lines) > 1
    assert headings.isdisjoint(last_lines)


def test_a_trial_opens_with_its_patients_and_keeps_names_and_dates_whole(page, results):
    page.goto((results / "track/trend.html").as_uri())
    assert page.locator("h2").first.text_content() == "Patients"
    expect(section(page, "Patients").locator("svg[role=img]")).to_have_count(2)
    lines = page.locator("td.unbroken").evaluate_all(
        "cells => cells.map(cell => { const text = new Range(); "
        "text.selectNodeContents(cell); return text.getClientRects().length; })"
    )
    assert max(lines) == 1
    assert "since a rather long name 1-1" in column(section(page, "Patient P1"), 5)[1]


def test_bcftools_reads_every_vcf_without_a_warning(results):
    query = [need("bcftools"), "query", "-f", "%CHROM %POS %END %SVLEN [%CN]\n"]
    records = []
    for path in results.glob("small/*.vcf"):
        run = subprocess.run([*query, path], capture_output=True, text=True, check=True)
        assert run.stderr == ""
        records += [[int(number) for number in line.split()[1:4]] for line in run.stdout.splitlines()]
    assert len(records) > 20
    assert all(end - position == length > 0 for position, end, length in records)
