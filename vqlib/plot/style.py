"""The one look of all figures: large enough for a slide, safe for color-blind readers."""

import matplotlib as mpl
from cycler import cycler

#: Okabe and Ito's palette: blue, vermilion, green, orange, purple, sky blue, yellow, black.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#F0E442", "#000000")


def use_style() -> None:
    """Give all later figures the style of the notebooks, with `COLORS` as the color cycle.

    Examples
    --------
    >>> import matplotlib as mpl
    >>> with mpl.rc_context():
    ...     vqlib.plot.use_style()
    ...     mpl.rcParams["axes.prop_cycle"].by_key()["color"][0] == vqlib.plot.COLORS[0]
    True
    """
    mpl.rc("figure", figsize=(8, 4.5), dpi=100, facecolor="white", titlesize=14)
    mpl.rc("figure.constrained_layout", use=True)
    mpl.rc("font", family="DejaVu Sans", size=12)  # ships with Matplotlib: the same everywhere
    mpl.rc("axes", prop_cycle=cycler(color=COLORS), titlesize=13, axisbelow=True)
    mpl.rc("axes.spines", top=False, right=False)
    mpl.rc("xtick", labelsize=11)
    mpl.rc("ytick", labelsize=11)
    mpl.rc("grid", color="0.9")
    mpl.rc("legend", frameon=False, fontsize=11)
    mpl.rc("lines", linewidth=2)
    mpl.rc("image", cmap="cividis")
