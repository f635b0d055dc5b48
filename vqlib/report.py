"""Write a notebook's figures and tables, with the same bytes on every run."""

import base64
import io
import os
import sys
import unicodedata
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from vqlib.plot.style import use_style

__all__ = ["Report"]


class Report:
    """Where one notebook's figures and tables go. Creating it applies the plot style.

    Parameters
    ----------
    name : str
        The notebook's name.

    Attributes
    ----------
    folder : Path
        ``runs/<name>``, so that exploring never overwrites a result. ``make reproduce``
        and ``make run`` redirect it with the environment variable ``VQLIB_OUTPUT``.

    Examples
    --------
    >>> import pandas as pd
    >>> from vqlib.report import Report
    >>> report = Report("example")
    >>> report.table(pd.DataFrame({"method": ["FSNG"], "n_prototypes": [64]}), "sizes")
    >>> report.read("sizes")
      method  n_prototypes
    0   FSNG            64
    """

    def __init__(self, name: str) -> None:
        here = Path.cwd()
        self._root = here.parent if here.name == "notebooks" else here
        self.folder = Path(os.environ.get("VQLIB_OUTPUT") or self._root / "runs" / name)
        self.folder.mkdir(parents=True, exist_ok=True)
        use_style()

    def figure(self, fig: Figure, stem: str, caption: str) -> None:
        """Write ``<stem>.png`` and ``<stem>.pdf``, show the picture and close the figure."""
        undated = {"CreationDate": None, "Creator": None, "Producer": None}
        fig.savefig(self.folder / f"{stem}.pdf", dpi=200, bbox_inches="tight", metadata=undated)
        png = self.folder / f"{stem}.png"
        fig.savefig(png, dpi=160, bbox_inches="tight", metadata={"Software": None})
        if ipython := sys.modules.get("IPython.display"):
            picture = base64.b64encode(_preview(fig)).decode()
            # nbval compares the text, so a changed name or caption is noticed.
            data = {"image/png": picture, "text/plain": f"<Figure {stem}: {caption}>"}
            ipython.display(data, metadata={"image/png": {"alt": caption, "stem": stem}}, raw=True)
        plt.close(fig)

    def table(self, frame: pd.DataFrame, stem: str) -> None:
        """Write ``<stem>.csv`` and ``<stem>.tex`` (for booktabs), without the index."""
        frame.to_csv(self.folder / f"{stem}.csv", index=False, lineterminator="\n")
        (self.folder / f"{stem}.tex").write_text(_latex(frame), encoding="utf-8", newline="\n")

    def read(self, stem: str) -> pd.DataFrame:
        """Read a table written in this run or, failing that, the one in ``figures/``."""
        for folder in (self.folder, self._root / "figures"):
            if (path := folder / f"{stem}.csv").exists():
                return pd.read_csv(path, keep_default_na=False, na_values=[""])
        raise FileNotFoundError(f"There is no figures/{stem}.csv. `make reproduce` writes it.")


def _preview(fig: Figure) -> bytes:
    """A PNG in 256 colors, a third of the usual size, which keeps notebooks small."""
    full, compact = io.BytesIO(), io.BytesIO()
    fig.savefig(full, format="png", dpi=90, bbox_inches="tight")
    image = Image.open(full).convert("RGB").quantize(256, Image.Quantize.MEDIANCUT, kmeans=1)
    image.save(compact, "png", optimize=True)
    return compact.getvalue()


_MATH = {
    **{"\\": r"\backslash", "~": r"\sim", "<": "<", ">": ">", "|": "|", "−": "-", "∂": r"\partial"},
    **{"≤": r"\le", "≥": r"\ge", "≈": r"\approx", "≠": r"\ne", "→": r"\to", "∞": r"\infty"},
    **{chr(0x2080 + digit): f"_{digit}" for digit in range(10)},
    **{c: "\\" + unicodedata.name(c).split()[-1].lower() for c in "αβγδεζηθκμνξπρστφχψω"},
    **{"λ": r"\lambda", "Δ": r"\Delta", "Σ": r"\Sigma", "√": r"\surd"},
}
_ESCAPES = str.maketrans(
    {c: f"${command}$" for c, command in _MATH.items()}
    | {c: "\\" + c for c in "&%$#_{}"}
    | {"^": r"\^{}", "[": "{[}", "*": "{*}", "\n": " "}  # after \\, LaTeX reads [ and * as options
)


def _latex(frame: pd.DataFrame) -> str:
    """A tabular in which text stays text. (pandas' own needs Jinja, and keeps Greek letters.)"""
    align = "".join("r" if dtype.kind in "iuf" else "l" for dtype in frame.dtypes)
    head, *rows = (
        " & ".join("" if pd.isna(cell) else str(cell).translate(_ESCAPES) for cell in row) + r" \\"
        for row in [frame.columns, *frame.itertuples(index=False)]
    )
    lines = [rf"\begin{{tabular}}{{{align}}}", r"\toprule", head, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])
