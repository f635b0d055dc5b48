"""Rows that are no samples are refused, whatever they are called, and samples are not."""

import pandas as pd
import pytest

import vqlib

IRIS = pd.concat(vqlib.datasets.load("iris"), axis=1).iloc[::5]


def summary(table, statistic, caption=None):
    return pd.DataFrame([{**table.iloc[:, :-1].agg(statistic).round(3), "class": caption}])


def csv(*parts):
    return pd.concat(parts).to_csv(index=False)


@pytest.mark.parametrize("caption", [None, "Yhteensä"])
@pytest.mark.parametrize("statistic", ["sum", "mean", "median", "std"])
def test_a_summary_at_either_end(read, statistic, caption):
    row = summary(IRIS, statistic, caption)
    for content, number in (csv(IRIS, row), 32), (csv(row, IRIS), 2):
        with pytest.raises(ValueError, match=f"Row {number} is a summary"):
            read(content)
        assert len(read(content, check_rows=False)[0]) == 31


@pytest.mark.parametrize("statistic", ["sum", "mean"])
def test_a_summary_below_each_class(read, statistic):
    parts = [p for c, rows in IRIS.groupby("class") for p in (rows, summary(rows, statistic, c))]
    with pytest.raises(ValueError, match="Row 12 is a summary"):
        read(csv(*parts))


def test_a_second_header(read):
    axis = pd.DataFrame([[400, 500, 650, 700, None]], columns=IRIS.columns)
    with pytest.raises(ValueError, match="Row 2 .*an axis"):
        read(csv(axis, IRIS))
    with pytest.raises(ValueError, match="Row 32 .*names of the columns"):
        read(csv(IRIS) * 2)


@pytest.mark.parametrize("name", vqlib.datasets.NAMES)
def test_samples_pass(read, name):
    table = pd.concat(vqlib.datasets.load(name), axis=1)
    for seed in range(5):
        rows = table.sample(8 + 10 * seed, random_state=seed)
        rows.iloc[-1, -1] = "Total"  # a class like any other
        assert len(read(csv(rows), label="class")[0]) == len(rows)


@pytest.mark.parametrize("statistic", ["min", "max"])
def test_extremes_need_a_caption_as_they_are_the_values_of_samples(read, statistic):
    with pytest.raises(ValueError, match="Row 32 is a summary"):
        read(csv(IRIS, summary(IRIS, statistic, "Raja")))


@pytest.mark.parametrize("series", [[i / 7 for i in range(12)], [2**i for i in range(14)]])
def test_a_series_is_no_sum(read, series):
    assert len(read("dose,class\n" + "".join(f"{dose},p\n" for dose in series))[0]) == len(series)


@pytest.mark.parametrize("statistic", ["sum", "mean"])
def test_a_closing_summary_of_each_class(read, statistic):
    rows = [summary(own, statistic, name) for name, own in IRIS.groupby("class")]
    with pytest.raises(ValueError, match=r"Row 3[234] is a summary.*of its class"):
        read(csv(IRIS.sample(frac=1, random_state=0), *rows))


def test_a_total_below_one_column(read):
    with pytest.raises(ValueError, match="Row 32 is a summary"):
        read(csv(IRIS, summary(IRIS, "sum").iloc[:, [2]]))


def test_units_below_the_names(read):
    with pytest.raises(ValueError, match="Row 2 .*second header.*units"):
        read(csv(IRIS).replace("\n", "\ncm,cm,cm,cm,\n", 1))


@pytest.mark.parametrize("last", ["Total,22,21,", "s7,22,21,", "s7,22,21,Total", "s7,22,21,b"])
def test_a_total_below_a_small_table(read, last):
    rows = "name,x,y,class\ns1,1,3,a\ns2,2,1,a\ns3,3,2,a\ns4,4,5,b\ns5,5,6,b\ns6,7,4,b\n"
    with pytest.raises(ValueError, match="Row 8 is a summary"):
        read(rows + last)
    assert len(read(rows + last.replace("21", "12"))[0]) == 7  # one sum may be chance


def test_doubling_in_two_columns_is_no_total(read):
    rows = "".join(f"{n},{3 * n},p\n" for n in [1, 1, 2, 4, 8, 16])
    assert len(read("cells,mass,class\n" + rows)[0]) == 6
