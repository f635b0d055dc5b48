"""What the your_data notebook adds to the analysis."""

import matplotlib.pyplot as plt
import pandas as pd

from vqlib.experiments.chapters import your_data


def test_a_class_name_is_not_drawn_as_a_formula():
    names = ["$a_$", "b"]
    fig, ax = plt.subplots()
    your_data.draw_confusion(ax, pd.DataFrame([[3, 1], [0, 0]], names, names))
    fig.canvas.draw()  # as a formula, the first name is a syntax error
    assert [text.get_text() for text in ax.texts] == ["3", "1"]
