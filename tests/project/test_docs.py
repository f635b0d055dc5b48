"""The code in the manual runs, and its assertions hold."""

import re
from pathlib import Path

import pandas as pd
import pytest

import vqlib

ROOT = Path(__file__).parents[2]


def code_of(page):
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.S | re.M)
    assert blocks
    return "\n".join(blocks)


@pytest.mark.parametrize("page", ["extending", "choosing", "maps", "table2"])
def test_a_page_of_the_manual(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code_of(f"docs/{page}.md"), {})


def test_the_readme_example_labels_a_half_labeled_file(tmp_path, monkeypatch):
    X, y = vqlib.datasets.load("wine")
    X.assign(**{"class": vqlib.hide_labels(y, 0.5, random_state=0)}).to_csv(
        tmp_path / "my.csv", index=False
    )
    X.iloc[:5, ::-1].to_csv(tmp_path / "next.csv", index=False)
    monkeypatch.chdir(tmp_path)
    exec(code_of("README.md"), names := {})
    assert (names["result"].model.predict(X) == y).mean() > 0.95


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_cluster_gives_the_same_table():
    exec(code_of("docs/performance.md"), names := {"__name__": "__main__"})
    assert names["log"].data and names["table"].equals(
        vqlib.experiments.table2(**names["job"], n_jobs=1)
    )


def table2_in_markdown():
    table = pd.read_csv(ROOT / "figures/table2.csv").query("protocol == 'inferred'")
    methods = table["method"].replace({"TTOSOM15": "TTOSOM15 †"}).unique().tolist()
    lines = [["data set", *methods], ["---"] * (1 + len(methods))]
    for dataset, rows in table.groupby("dataset", sort=False):
        lines.append([dataset])
        for row in rows.itertuples():
            spread = f" ± {(row.high - row.low) / 2:.1f}" if row.n_seeds > 1 else ""
            differs = abs(row.regenerated - row.printed) > 0.015
            lines[-1].append(f"{row.regenerated:.2f}{spread}" + f" ({row.printed:.2f})" * differs)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def test_the_readme_shows_the_regenerated_table():
    assert table2_in_markdown() in (ROOT / "README.md").read_text("utf-8")
