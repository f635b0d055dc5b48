"""The ledger: each statement in statements.csv, held against the notebooks' tables."""

from collections.abc import Callable, Iterator
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from vqlib.datasets import NAMES
from vqlib.experiments import verdicts as rule
from vqlib.experiments.published import printed_values
from vqlib.experiments.statistics import averaged, interval, margin_of_mean

Read = Callable[[str], pd.DataFrame]
ROUNDING = 1e-7  # an identity must hold to this bound, which the tables store for smaller errors
SUPERVISED = ["BN", "NB", "C4.5"]


class Finding(NamedTuple):
    id: str
    verdict: str
    measured: str
    printed: str = ""


def pick(table: pd.DataFrame, **wanted: Any) -> pd.DataFrame:
    """The rows with these values. All must be there, so that a missing case cannot pass."""
    for column, values in wanted.items():
        table = table[table[column].isin(values := np.atleast_1d(values).tolist())]
        if missing := set(values) - set(table[column]):
            raise ValueError(f"A table lacks the rows with {column} in {missing} for {wanted}.")
    return table


def over_seeds(gaps: pd.Series) -> pd.DataFrame:
    """The mean and 95% interval of differences from independent runs."""
    return interval(pd.Series([gaps.mean()]), margin_of_mean(gaps))


def reverse(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.assign(difference=-pairs.difference, low=-pairs.high, high=-pairs.low)


def intervals(pairs: pd.DataFrame) -> str:
    texts = (f"{p.difference:+z.2f} ± {(p.high - p.low) / 2:.2f}" for p in pairs.itertuples())
    return ", ".join(texts)


def tally(pairs: pd.DataFrame) -> str:
    sides = rule.side(pairs.low, pairs.high)
    return f"ahead in {sum(sides > 0)} of {len(sides)}, behind in {sum(sides < 0)}"


def lead(id: str, what: str, pairs: pd.DataFrame) -> Finding:
    return Finding(id, rule.ahead(pairs.low, pairs.high), f"{what}: {intervals(pairs)}")


def alike(id: str, what: str, pairs: pd.DataFrame, margin: float) -> Finding:
    verdict = rule.comparable(pairs.low, pairs.high, margin)
    return Finding(id, verdict, f"{what}: {intervals(pairs)}; margin {margin:g}")


def identity(id: str, what: str, errors: pd.Series) -> Finding:
    size = "at most 1e-7" if 0 < errors.max() <= ROUNDING else f"{errors.max():.2g}"
    return Finding(id, rule.equal(errors, 0, ROUNDING), f"{what}: {size}")


def either(stated: Finding, changed: Finding, change: str) -> Finding:
    verdict = rule.amended(stated.verdict, changed.verdict)
    text = f"{stated.measured}; {changed.measured}" + naming(change, verdict)
    return stated._replace(verdict=verdict, measured=text)


def naming(change: str, verdict: str) -> str:
    return f"; the change: {change}" if verdict == rule.WITH_CHANGES else ""


def shapes(read: Read, margin: float) -> Iterator[Finding]:
    runs = pd.concat([read("shapes"), read("claims_grid")]).set_index("seed")

    def of(column: str, method: str, shape: str = "triangle") -> pd.Series:
        return pick(runs, shape=shape, method=method)[column]

    def less(id: str, column: str, ours: str, rival: str, shape: str = "triangle") -> Finding:
        a, b = of(column, ours, shape), of(column, rival, shape)
        what = f"{column} {a.mean():.3g} ({ours}) against {b.mean():.3g} ({rival}); lead"
        if b.mean() < 1:
            return lead(id, f"{what} in hundredths", over_seeds(100 * (b - a)))
        return lead(id, what, over_seeds(b - a))

    stretch = over_seeds(of("stretch", "grid") - of("stretch", "grid", "rectangle"))
    yield lead("grid-deformed", "longest over shortest edge, triangle minus rectangle", stretch)
    yield less("tree-superior", "error", "tree", "grid")
    uneven = over_seeds(100 * (of("unevenness", "tree") - of("unevenness", "neural gas")))
    yield alike("tree-uniform", "unevenness in percent, tree minus neural gas", uneven, margin)
    yield less("tree-ordered", "crossings", "tree", "tree, radius 0")
    offset = over_seeds(100 * of("root_offset", "tree"))
    yield alike("root-centered", "distance from it in percent of a side", offset, margin)
    yield less("branches-to-corners", "corner_angle", "tree", "tree, radius 0")
    yield less("branches-recursive", "subtree_offset", "tree", "tree, radius 0")
    yield identity("chain-is-som", "difference between whole fits", read("chain_som").difference)
    yield less("skeleton", "off_skeleton", "binary tree", "grid", "stick figure")
    yield less("branching-triangle", "corner_angle", "3 branches", "4 branches")
    yield less("branching-rectangle", "corner_angle", "4 branches", "3 branches", "rectangle")


def tables(read: Read) -> Iterator[Finding]:
    counted = read("table1").melt("dataset", var_name="quantity")
    sizes = printed_values("table1").merge(counted, "left")
    text = f"{sum(sizes.value == sizes.printed)} of {len(sizes)} numbers are equal"
    yield Finding("table1", rule.equal(sizes.value, sizes.printed), text)
    trees = pick(read("claims_identities"), quantity="nodes outside the first bubble")
    text = f"nodes outside it, in {len(trees)} trees: {trees.measured.sum():g}"
    yield Finding("first-bubble", rule.equal(trees.measured, 0), text)

    def cell(c: Any) -> str:
        if c.low == c.high:  # a single run with no spread is deterministic
            return rule.equal(c.regenerated, c.printed)
        return rule.within(c.printed, c.low, c.high)

    def agree(cells: pd.DataFrame) -> str:
        how = "equal to 0.01" if all(cells.low == cells.high) else "within 2 SD"
        return f"{sum(cells.verdict == rule.REPRODUCED)} of {len(cells)} {how}"

    ours = read("table2").drop(columns="printed")
    both = [printed_values().merge(pick(ours, protocol=p), "left") for p in ("stated", "inferred")]
    stated, inferred = (t.assign(verdict=[cell(c) for c in t.itertuples()]) for t in both)
    a, b = (t[t.method != "TTOSOM15"] for t in (stated, inferred))
    far = a.loc[(a.regenerated - a.printed).abs().idxmax()]
    text = f"baseline cells, scaled: {agree(a)} ({far.method} on {far.dataset}: {far.regenerated}"
    text += f" for the printed {far.printed}); inferred protocol, unscaled: {agree(b)}"
    yield Finding("table2-scaled", rule.worst(a.verdict), text)
    for method, a in stated.groupby("method", sort=False):
        b = inferred.loc[a.index]
        cells = a.verdict.combine(b.verdict, rule.amended)
        text = f"stated protocol: {agree(a)}; inferred protocol: {agree(b)}"
        if missed := list(b[cells == rule.NOT_REPRODUCED].itertuples()):
            text += "; under neither: "
            text += ", ".join(f"{c.dataset} (inferred {c.regenerated:.2f})" for c in missed)
        changed = ", ".join(b.dataset[cells == rule.WITH_CHANGES])
        text += naming(f"the inferred protocol for {changed}", rule.worst(cells))
        printed = ", ".join(f"{value:.2f}" for value in a.printed)
        yield Finding(f"column-{method}", rule.worst(cells), text, printed)


def comparisons(read: Read, margin: float) -> Iterator[Finding]:
    paired = pick(read("forensics_paired"), first="TTOSOM15")

    def beats(rival: str, protocol: str) -> Finding:
        pairs = pick(paired, protocol=protocol, second=rival, dataset=NAMES)
        text = f"{protocol} protocol: {tally(pairs)}"
        return Finding(f"beats-{rival}", rule.ahead(pairs.low, pairs.high), text)

    for rival in ("LVQ1", "SOM"):
        yield either(beats(rival, "stated"), beats(rival, "inferred"), "the inferred protocol")
    stated = pick(paired, protocol="stated")

    def mean(*rivals: str) -> pd.DataFrame:
        return averaged(pick(stated, second=rivals), "second").loc[list(rivals)]

    yield alike("like-k-NN", "mean lead over k-NN", mean("k-NN"), margin)
    yield alike("like-supervised", "mean lead over each", mean(*SUPERVISED), margin)
    behind = reverse(mean(*SUPERVISED, "k-NN"))
    yield lead("below-supervised", "mean lead of BN, NB, C4.5, k-NN", behind)
    nearest = reverse(pick(stated, second="1-NN"))
    text = f"1-NN is {tally(nearest)}; its mean lead: {intervals(averaged(nearest, 'second'))}"
    yield Finding("below-1-NN", rule.ahead(nearest.low, nearest.high), text)
    few = pick(read("fsng_few_labels"), dataset="mean", method="TTOSOM", first=0.1)
    yield alike("few-labels", "mean change from all labels", few, margin)
    gain = pick(read("claims_unlabeled"), dataset="mean")
    yield lead("uses-unlabeled", "mean lead over a tree trained on the labeled rows alone", gain)
    auc = read("claims_auc").pivot(index=["dataset", "first", "second"], columns="metric")
    a, b = (rule.side(auc["low", metric], auc["high", metric]) for metric in ("accuracy", "auc"))
    same, opposite = sum(a == b), sum(a * b < 0)
    text = f"the same outcome in {same} of {len(a)} comparisons, opposite in {opposite}"
    yield Finding("auc", rule.same_conclusion(a, b), text)
    q = read("claims_queries")
    text = f"distances per query and neuron: {min(q.per_query / q.n_neurons):.2f} to"
    text += f" {max(q.per_query / q.n_neurons):.2f}, for {min(q.n_rows)} to {max(q.n_rows)} rows"
    yield Finding("query-cost", rule.holds(q.per_query.between(1, q.n_neurons)), text)


def neurons(read: Read, margin: float) -> Iterator[Finding]:
    curves = pick(read("neuron_count"), branching=2)
    names = {"minmax": "scaled", "none": "unscaled"}
    for dataset, size, printed in printed_values("neuron_count").itertuples(index=False):
        found = {}
        for scaling, name in names.items():
            c = pick(curves, dataset=dataset, n_neurons=size, scaling=scaling).iloc[0]
            text = f"{name}: {c['mean']:.2f} ({c.low:.2f} to {c.high:.2f})"
            verdict = rule.within(printed, c.low, c.high)
            found[name] = Finding(f"{dataset}-{size}", verdict, text, f"{printed:.2f}")
        said_unscaled = dataset == "glass" and size >= 127
        scaled, unscaled = found.values()
        yield unscaled if said_unscaled else either(scaled, unscaled, "no scaling")
    yield lead("glass-best", "lead over each", read("claims_glass"))
    growth = read("neuron_count_growth")
    steps = growth[growth["first"] == 2 * growth["second"] + 1]
    ends = pick(growth, first=1023, second=15)
    for id, what, pairs in [
        ("larger-is-better", "mean lead of 1023 over 15 neurons", ends),
        ("monotone", "mean gain of each further level", steps),
    ]:
        means = {name: averaged(pick(pairs, scaling=s), "first") for s, name in names.items()}
        scaled = lead(id, f"{what}, scaled", means["scaled"])
        yield either(scaled, lead(id, "unscaled", means["unscaled"]), "no scaling")
    scaling = read("neuron_count_scaling")
    wine = pick(scaling, dataset="wine", n_neurons=[15, 1023])
    glass = pick(scaling, dataset="glass", n_neurons=[127, 1023])
    yield lead("scaling-helps-wine", "lead of scaled, at 15 and 1023 neurons", wine)
    yield lead("scaling-hurts-glass", "lead of unscaled", reverse(glass))
    three = averaged(pick(read("neuron_count_branching"), scaling="minmax"), "first")
    what = "mean lead of 13, 121, 1093 over 15, 127, 1023 neurons"
    yield alike("branching-2-or-3", what, three, margin)


def fsng(read: Read) -> Iterator[Finding]:
    facts = pd.concat([read("gradient_properties"), read("claims_identities")])
    for id, quantity in {
        "gamma-0": "distance from neural gas at gamma = 0",
        "flng-gamma-0": "FLNG's distance from neural gas at gamma = 0",
        "perfect-match": "D at a perfect match",
    }.items():
        yield identity(id, quantity, pick(facts, quantity=quantity).measured)
    way = pick(read("gradient_triangle"), dissimilarity="product (11)").iloc[0]
    text = f"direct way {way.direct}, detour {way.detour}, with unsquared d and δ"
    yield Finding("triangle-inequality", rule.holds(way.direct > way.detour), text)
    derived = pick(read("gradient_derivatives"), equation=["(18)", "(19)", "(20)", "(21)", "(23)"])
    text = f"{sum(derived.holds)} of {len(derived)} equal their symbolic derivation"
    yield Finding("derivatives", rule.holds(derived.holds), text)
    for id, quantities in {
        "extreme-label": ["pull on the label at d = 0", "the same with eps_data = 0"],
        "extreme-prototype": ["pull on the prototype at delta = 0", "the same with eps_label = 0"],
    }.items():
        pull, without = (pick(facts, quantity=q).measured.item() for q in quantities)
        text = f"length of the gradient: {pull:g}; without ε: {without:g}"
        yield Finding(id, rule.holds(pull > ROUNDING >= without), text)
    errors = read("gradient_errors")

    def descends(id: str, method: str, data: str = "density", **part: str) -> Finding:
        rows = pick(errors, data=data, method=method, **part)
        text = f"{method}, on a {data}: error at most 1e-7 in {min(rows.passed)} of {max(rows.n)}"
        return Finding(id, rule.equal(rows.largest, 0, ROUNDING), f"{text} trials")

    def needed(control: Finding, *passing: Finding) -> Finding:
        fails = rule.holds(control.verdict == rule.NOT_REPRODUCED)
        text = "; ".join(f.measured for f in (*passing, control))
        return Finding(control.id, rule.worst([fails, *(f.verdict for f in passing)]), text)

    for part in ("prototypes", "labels"):
        r = pick(read("gradient_remainders"), ranked_by="D", part=part).nsmallest(1, "tau").iloc[0]
        text = f"length of R₁ + R₂ over that of R₁, at τ = {r.tau:.5f}: {r['sum'] / r.R1:.4f}"
        yield Finding(f"remainder-{part}", rule.equal(r["sum"] / r.R1, 0), text)
        yield descends(f"gradient-{part}", "FSNG", part=part)
    plane = pick(read("gradient_plane"), method="FSNG", step=0.01)[["prototypes", "labels"]]
    text = f"relative error of the mean update, with fuzzy labels: {plane.max(axis=None):.5f}"
    yield Finding("fuzzy-labels", rule.equal(plane.to_numpy(), 0), text)
    for id, printed, method, change in [
        ("equation-22", "(22)", "FSNG", "ε_d for ε_δ"),
        ("fssom", "(33), (34)", "FSSOM", "the winner's weight alone in place of the sum"),
    ]:
        yield either(descends(id, f"{printed} as printed"), descends(id, method), change)
    id = "flng-two-forms"
    forms = descends(id, "discrete FLNG", "sample"), descends(id, "continuous FLNG")
    yield needed(descends(id, "discrete FLNG"), *forms)
    id = "heskes-only"
    yield needed(descends(id, "FSSOM with Kohonen's winner"), descends(id, "FSSOM"))
    means = pick(read("fsng_comparisons"), metric="accuracy", dataset="mean", keep=1.0)
    pairs = pd.concat(pick(means, first=f"γ → {g}", second=f"γ = {g}") for g in (0.5, 0.9))
    yield lead("gamma-gradual", "mean lead of a rise over a constant, at γ = 0.5 and 0.9", pairs)
    pairs = pd.concat(pick(means, first=f"γ → {g}", second="γ → 1") for g in (0.5, 0.9))
    yield lead("gamma-below-1", "mean lead of a rise to 0.5 and to 0.9 over a rise to 1", pairs)


def ledger(read: Read, *, comparable: float = 5.0, unnoticeable: float = 2.0) -> pd.DataFrame:
    """Every checkable statement of both papers, with a verdict computed from the tables.

    Parameters
    ----------
    read : function
        From a table's name to its DataFrame, such as `vqlib.report.Report.read`.
    comparable, unnoticeable : float
        The margins, in percentage points, for claims of "about the same" and of "no noticeable
        difference". The papers give none, so both are our choice.

    Returns
    -------
    DataFrame
        The columns id, paper, where, claim, printed, measured, verdict and notebook.

    Examples
    --------
    In a checkout of the repository:

    >>> from pathlib import Path
    >>> figures = Path(vqlib.__file__).parents[1] / "figures"
    >>> claims = vqlib.experiments.ledger(lambda name: pd.read_csv(figures / f"{name}.csv"))
    >>> claims.set_index("id").loc["chain-is-som", "verdict"]
    'reproduced'
    """
    with (files("vqlib.experiments") / "statements.csv").open("rb") as file:
        statements = pd.read_csv(file)
    findings = [*shapes(read, comparable), *tables(read), *comparisons(read, comparable)]
    findings += [*neurons(read, unnoticeable), *fsng(read)]
    rows = statements.join(pd.DataFrame(findings).set_index("id").loc[statements["id"]], on="id")
    return rows[["id", "paper", "where", "claim", "printed", "measured", "verdict", "notebook"]]
