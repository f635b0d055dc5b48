"""The steps of the your_data notebook."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import vqlib
from vqlib.experiments.own_data import choose_columns, compare, rivals, write_rows


@pytest.mark.parametrize("name", vqlib.datasets.NAMES)
def test_measurements_are_kept_and_identifiers_set_aside(name):
    X, _ = vqlib.datasets.load(name)
    rows = np.arange(len(X), dtype=float)
    identifiers = {
        "column_0": rows + 1,
        "shuffled": np.random.RandomState(0).permutation(rows),
        "with gaps": rows**2,
        "PatientID": rows // 3,
        "name": [f"s{row}" for row in rows],
        "constant": 1.5,
        "empty": np.nan,
    }
    assert list(choose_columns(X.assign(**identifiers))[0]) == list(X)


def test_columns_can_be_named_in_any_case():
    table = pd.DataFrame({"Id": [1, 2, 3, 4], "Acid": [1, 2, 2, 1], "Pot": ["a", None, "a", None]})
    assert list(choose_columns(table)[0]) == ["Acid", "Pot"]
    X, groups, _ = choose_columns(table, group="pot", ignore=["acid"], keep=["id"])
    assert (list(X), pd.factorize(groups)[0].tolist()) == (["Id"], [0, 1, 0, 2])
    with pytest.raises(ValueError, match="No column is left"):
        choose_columns(table[["Id"]])


def test_identifiers_that_repeat_give_the_groups():
    table = pd.DataFrame({"mass": np.linspace(0, 1, 24), "plant_id": np.arange(24) // 2})
    indexed = table.set_index("plant_id").rename_axis("pot")
    for X, groups, _ in choose_columns(table), choose_columns(indexed):
        assert (list(X), list(groups)) == (["mass"], list(table["plant_id"]))
    assert choose_columns(table, ignore=["plant_id"])[1] is None


def test_the_largest_groups_are_taken_and_repeated_names_count():
    rows = np.arange(120)
    table = pd.DataFrame({"mass": rows / 7, "animal": [f"mouse {row // 4}" for row in rows]})
    assert list(choose_columns(table)[1]) == list(rows // 4)
    assert choose_columns(table, ignore="animal")[1] is None
    nested = table.assign(visit_id=rows // 2, patient_id=rows // 6)
    assert list(choose_columns(nested)[1]) == list(rows // 6)


def test_a_quantizer_is_refused_and_weights_stay_with_their_class():
    X, y = pd.DataFrame({"a": np.zeros(30)}), pd.Series([1] * 5 + [2] * 25)
    assert compare({"m": LogisticRegression(class_weight={1: 99})}, X, y)[1]["m"][1] == 100
    with pytest.raises(ValueError, match="TTOSOM is not a classifier"):
        compare({"m": vqlib.TTOSOM()}, X, y)


def test_scores_count_labeled_rows_only():
    y = pd.Series(["-1"] * 15 + ["1"] * 5 + [None] * 30)
    scores, recalls = compare({"m": DummyClassifier()}, pd.DataFrame({"a": np.arange(50.0)}), y)
    assert scores.loc["m"].tolist() == [75, 75, 75, 50]
    assert recalls["m"].to_dict() == {"-1": 100, "1": 0}


def test_groups_keep_replicates_from_lifting_the_score():
    rng = np.random.RandomState(0)
    groups = pd.Series(np.repeat(np.arange(60), 4))
    X, y = pd.DataFrame(rng.rand(60, 3)[groups], columns=list("abc")), groups % 2
    models = {"m": KNeighborsClassifier(1)}
    assert compare(models, X, y)[0].loc["m", "accuracy"] > 90
    assert compare(models, X, y, groups)[0].loc["m", "accuracy"] < 70


def test_all_rivals_take_blanks_categories_and_a_class_with_one_label():
    X, y = vqlib.datasets.load("iris")
    X = X.mask(np.eye(150, 4, dtype=bool)).assign(site=["a", "b", None] * 50, rare=np.nan)
    X.loc[0, "rare"] = 1.0  # blank throughout the training rows of one fold
    y = vqlib.hide_labels(y, keep=0.4, random_state=0)
    y[0] = "single"
    scores, recalls = compare(rivals(), X, y, n_splits=2)
    assert (scores["accuracy"].drop("majority class") > 60).all()
    assert not recalls.loc["single"].any()


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    texts = ["=1+1", "+x", "-x", "@x", "-1", "007", "#N/A", 'é, "b"']
    rows = pd.DataFrame({"=name": texts, "n": [-1.5, 2, np.nan, 0, 0, 0, 0, 0]})
    write_rows(rows, tmp_path / "rows.xlsx")
    column = openpyxl.load_workbook(tmp_path / "rows.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in column] == [
        (t, "s") for t in ["=name", *texts]
    ]
    write_rows(rows, tmp_path / "rows.csv")
    found = pd.read_csv(tmp_path / "rows.csv", dtype=str, keep_default_na=False)
    assert list(found["'=name"]) == ["'=1+1", "'+x", "'-x", "'@x", *texts[4:]]
    assert list(found["n"][:3]) == ["-1.5", "2", ""]
