import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

import vqlib
from vqlib import dissimilarities as D
from vqlib.core.dissimilarities import BY_NAME, as_dissimilarity

GIVEN = [
    D.ScaledEuclidean([3, 0, 1, 0.5]),
    D.FunctionalRelevance([1, 0.2]),
    D.QuadraticForm(np.eye(4) + 0.5),
    D.Sobolev(0.9),
    D.FunctionalLp(1),
    D.FunctionalLp(3),
    D.GammaDivergence(2),
    D.GaussianKernel(0.7),
]
SKEWED = np.random.RandomState(0).lognormal(sigma=0.8, size=(101, 4)) * [1, 2, 0.5, 1]
LABELS = SKEWED[:, 0] > 1


class Times(D.Dissimilarity):
    def __init__(self, factor, inner):
        self.factor, self.inner = factor, inner
        self.confine = inner.confine

    def value(self, v, W):
        return self.factor * self.inner.value(v, W)

    def gradient(self, v, W):
        return self.factor * self.inner.gradient(v, W)


class Backward(D.Manhattan):
    def gradient(self, v, W):
        return np.sign(v - W)


class Norm(D.Dissimilarity):
    def value(self, v, W):
        return np.linalg.norm(v - W, axis=1)

    def gradient(self, v, W):
        return (W - v) / self.value(v, W)[:, None]


def test_a_gradient_of_0_over_0_at_a_perfect_match_is_harmless():
    X = SKEWED[:5]
    gas = vqlib.NeuralGas(5, dissimilarity=Norm(), init=X, lam=0, n_steps=300).fit(X)
    np.testing.assert_array_equal(gas.prototypes_, X)


@pytest.mark.parametrize("name", BY_NAME)
def test_each_works_before_it_has_seen_data(name):
    assert (BY_NAME[name]().value(SKEWED[0], SKEWED[1:]) > 0).all()


@pytest.mark.parametrize("name", ["scaled_euclidean", "quadratic_form"])
def test_glvq_weighs_what_separates_and_not_what_is_tight_or_constant(name):
    rng, y = np.random.RandomState(0), np.arange(400) % 2
    tight = rng.choice([-1, 1], (400, 1)) + 0.05 * rng.randn(400, 4)
    X = np.column_stack([1.6 * y + 0.56 * rng.randn(400), tight, np.ones(400)])
    model = vqlib.GLVQ(4, dissimilarity=name, n_steps=5000, random_state=0).fit(X, y)
    d = model.dissimilarity_
    weights = np.diag(d.matrix) if name == "quadratic_form" else d.relevances
    assert model.score(X, y) > 0.9 and weights.argmax() == 0 and weights[-1] == 0


def test_gmlvq_finds_a_narrow_direction_among_correlated_features():
    rng, y = np.random.RandomState(0), np.arange(1000) % 2
    X = rng.randn(1000, 1) + 0.03 * rng.randn(1000, 6)
    X[:, 0] += 0.12 * y  # the best border is right for 97%
    model = vqlib.GLVQ(2, dissimilarity="quadratic_form", random_state=0).fit(X[:500], y[:500])
    assert model.score(X[500:], y[500:]) > 0.93


def test_every_dissimilarity_has_a_name():
    assert {kind.__name__ for kind in BY_NAME.values()} == set(D.__all__) - {"Dissimilarity"}


@pytest.mark.parametrize("given_d", [*BY_NAME, *GIVEN], ids=str)
@settings(max_examples=8)
@given(seed=st.integers(0, 9999))
def test_gradients_match_finite_differences(given_d, seed):
    d = as_dissimilarity("d", given_d)
    d.prepare(SKEWED)
    rng = np.random.RandomState(seed)
    v, W = rng.uniform(0.2, 3, 4), rng.uniform(0.2, 3, (5, 4))
    slopes = [(d.value(v, W + step) - d.value(v, W - step)) / 2e-7 for step in 1e-7 * np.eye(4)]
    np.testing.assert_allclose(d.gradient(v, W), np.transpose(slopes), atol=1e-6, rtol=1e-6)
    assert (d.value(v, W) > 0).all()
    assert d.value(v, v[None]) == pytest.approx(0, abs=1e-12)


def settle(d, X):
    gas = vqlib.NeuralGas(
        1, dissimilarity=d, n_steps=5000, learning_rate=(0.5, 0.001), random_state=0
    )
    return gas.fit(X).prototypes_[0], gas.dissimilarity_


@pytest.mark.parametrize("name", BY_NAME)
def test_one_prototype_ends_at_the_minimizer(name):
    w, d = settle(name, SKEWED)

    def cost(w):
        return np.mean([d.value(v, w[None]) for v in SKEWED])

    best = minimize(cost, SKEWED.mean(axis=0), bounds=[(0.01, None)] * 4)
    assert cost(w) < 1.003 * best.fun
    np.testing.assert_allclose(w / w.sum(), best.x / best.x.sum(), rtol=0.1)


@pytest.mark.parametrize("name, center", [("manhattan", np.median), ("itakura_saito", np.mean)])
def test_features_in_unlike_units_all_settle(name, center):
    X = SKEWED * [1e-3, 1, 1e4, 1]  # the medians are a quarter below the means
    np.testing.assert_allclose(settle(name, X)[0], center(X, axis=0), rtol=0.1)


def test_a_step_is_along_the_gradient():
    d, W = D.QuadraticForm(np.eye(4) + 0.5), np.ones((1, 4))
    gas = vqlib.NeuralGas(1, dissimilarity=d, init=W, n_steps=1, random_state=0).fit(SKEWED)
    ratios = np.array([(gas.prototypes_ - W)[0] / d.gradient(v, W)[0] for v in SKEWED])
    assert ((np.ptp(ratios, axis=1) < 1e-12) & (ratios[:, 0] < 0)).sum() == 1


MODELS = [
    vqlib.NeuralGas(5),
    vqlib.SOM(vqlib.grid(2, 3), winner="heskes"),
    vqlib.TTOSOM(vqlib.tree(2, 2), radius=(1, 0)),
    vqlib.FSNG(5),
    vqlib.FSSOM(vqlib.grid(2, 3)),
    vqlib.FLNG(5, form="continuous"),
    vqlib.FLSOM(vqlib.grid(2, 3)),
    vqlib.LASSO(n_prototypes=5),
    vqlib.LVQ1(5),
    vqlib.GLVQ(5),
]


def prototypes(model, d, X=SKEWED, n_steps=200):
    return (
        model.set_params(dissimilarity=d, n_steps=n_steps, random_state=0)
        .fit(X, LABELS)
        .prototypes_
    )


@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
@pytest.mark.parametrize("d", [D.Manhattan(), D.KullbackLeibler()], ids=repr)
def test_a_multiple_of_d_gives_the_same_model(model, d):
    np.testing.assert_allclose(prototypes(model, Times(1000, d)), prototypes(model, d), rtol=1e-7)


def test_a_multiple_of_the_default_gives_the_compiled_model():
    model, d = vqlib.FSNG(5), D.SquaredEuclidean()
    np.testing.assert_allclose(prototypes(model, Times(1000, d)), prototypes(model, d), rtol=1e-9)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
@pytest.mark.parametrize("name", BY_NAME)
def test_any_dissimilarity_serves_any_model(model, name):
    X = np.column_stack([SKEWED, np.ones(len(SKEWED))])
    if name != "itakura_saito":
        X = np.column_stack([X * (X > 0.5), np.zeros(len(X))])
    W = prototypes(model, name, X)
    assert np.abs(W).max() < 2 * X.max()
    if model.dissimilarity_.outside(X) is not None:
        assert W.min() > 0


@pytest.mark.parametrize(
    "name", ["manhattan", "kullback_leibler", "cauchy_schwarz", "gaussian_kernel"]
)
def test_as_the_dissimilarity_of_labels(name):
    X, y = vqlib.datasets.load("iris")
    model = vqlib.FSNG(9, label_dissimilarity=name, relabel=False, n_steps=2000, random_state=0)
    assert model.fit(X, y).score(X, y) > 0.85


@pytest.mark.parametrize(
    "name, value, cause",
    [
        ("kullback_leibler", -1, "-1.0 in row 7, column 2.*not negative"),
        ("itakura_saito", 0, "0.0 in row 7, column 2.*positive"),
        ("manhattan", np.nan, "NaN in row 7, column 2.*Manhattan"),
    ],
)
def test_data_outside_the_domain(name, value, cause):
    X = SKEWED.copy()
    X[7, 2] = value
    gas = vqlib.NeuralGas(2, dissimilarity=name, n_steps=10)
    for call in (gas.fit(SKEWED).predict, gas.fit):
        with pytest.raises(ValueError, match=cause):
            call(X)


@pytest.mark.parametrize("name", ["scaled_euclidean", "quadratic_form", "functional_relevance"])
def test_learned_weights_find_the_features_that_matter(name):
    rng = np.random.RandomState(0)
    y = np.arange(300) % 3
    X = rng.randn(300, 12)
    X[:, :3] = 0.2 * X[:, :3] + 0.7 * y[:, None]
    d = vqlib.FSNG(6, dissimilarity=name, n_steps=3000, random_state=0).fit(X, y).dissimilarity_
    weights = np.diag(d.matrix) if name == "quadratic_form" else d.relevances
    assert weights[:3].min() > 2 * weights[5:].max()


def test_given_weights_are_kept_and_the_callers_object_is_left_alone():
    given_d, learned = D.ScaledEuclidean([1, 2, 3, 4]), D.ScaledEuclidean()
    models = [
        vqlib.FSNG(3, dissimilarity=d, n_steps=300).fit(SKEWED, LABELS) for d in (given_d, learned)
    ]
    assert models[0].dissimilarity_.relevances.tolist() == [1, 2, 3, 4]
    assert learned.relevances is None


@pytest.mark.parametrize(
    "d, cause",
    [
        (D.ScaledEuclidean([1, 2]), "shape"),
        (D.ScaledEuclidean([1, -2, 1, 1]), "negative"),
        (D.QuadraticForm(-np.eye(4)), "semidefinite"),
        (D.Sobolev(2), "alpha"),
        (D.FunctionalLp(0.5), "p must"),
        (D.GammaDivergence(0), "gamma"),
        (D.GaussianKernel(0), "width"),
        (Times(np.ones((2, 1, 1)), D.Manhattan()), "shapes"),
        (Backward(), "wrong sign"),
        ("cosine", "one of 'squared_euclidean'"),
    ],
)
def test_bad_dissimilarities(d, cause):
    with pytest.raises(ValueError, match=cause):
        vqlib.NeuralGas(3, dissimilarity=d).fit(SKEWED)


def test_named_weights_in_another_order_than_the_columns_are_refused():
    X = vqlib.datasets.load("iris")[0]
    for kind, weights in [(D.ScaledEuclidean, X.var()), (D.QuadraticForm, X.cov())]:
        vqlib.NeuralGas(4, dissimilarity=kind(weights), n_steps=10).fit(X)
        with pytest.raises(ValueError, match="same order"):
            vqlib.NeuralGas(4, dissimilarity=kind(weights), n_steps=10).fit(X.iloc[:, ::-1])


def test_prototypes_of_the_wrong_width_are_an_error():
    gas = vqlib.NeuralGas(4, dissimilarity="manhattan", n_steps=10).fit(SKEWED)
    gas.prototypes_ = gas.prototypes_[:, :3]
    with pytest.raises(ValueError, match="4 features"):
        gas.predict(SKEWED)


@pytest.mark.parametrize("backend", ["auto", "numpy"])
@pytest.mark.parametrize("name", ["scaled_euclidean", "quadratic_form", "functional_relevance"])
def test_divergence_with_learned_weights_is_reported_in_words(name, backend):
    model = vqlib.FSNG(5, dissimilarity=name, step="paper", learning_rate=1, backend=backend)
    with pytest.raises(ValueError, match="Training diverged"):
        model.set_params(random_state=0).fit(100 * SKEWED, LABELS)
