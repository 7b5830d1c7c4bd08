"""Each page's Python blocks run in order, and print what their `# ->` lines say."""

import re
import tempfile

import pytest
from conftest import ROOT

BLOCK = re.compile(r"(?ms)^```python\n(.*?)^```")
PAGES = [
    page.relative_to(ROOT).as_posix()
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    if BLOCK.search(page.read_text("utf-8"))
]
SEARCH_AN_INDEX = {"README.md", "docs/guides/search.md"}


def cells_read(plan):
    """By the index searches in a physical plan that has run."""
    if plan.nodeName() == "AdaptiveSparkPlan":
        return cells_read(plan.executedPlan())
    if plan.nodeName().endswith("QueryStage"):
        return cells_read(plan.plan())
    if plan.metrics().contains("cellsRead"):
        return plan.metrics().apply("cellsRead").value()
    return sum(cells_read(plan.children().apply(at)) for at in range(plan.children().size()))


def test_the_guides_are_found():
    assert SEARCH_AN_INDEX <= set(PAGES)


@pytest.mark.parametrize("page", PAGES)
def test_a_page(spark, page, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    code = "".join(BLOCK.findall((ROOT / page).read_text("utf-8")))
    variables = {}
    exec(code, variables)
    expected = re.findall(r"(?m)^# -> (.*)$", code)
    assert expected and capsys.readouterr().out.splitlines() == expected
    if page in SEARCH_AN_INDEX:
        assert cells_read(variables["hits"]._jdf.queryExecution().executedPlan()) > 0
