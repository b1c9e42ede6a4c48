import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der, rosen_hess
from scipy.special import softmax
from sympy import Derivative, Idx, IndexedBase, Rational, Sum, Symbol, exp, log

from prml_nb import compare, define, evaluate, finite_difference, monte_carlo, table

K = Symbol("K")
k, j = Idx("k", (1, K)), Idx("j", (1, K))
a, y = IndexedBase("a"), IndexedBase("y")


def test_evaluate_counts_from_one_and_stays_exact():
    assert evaluate(Sum(k * a[k], k) / K, {K: 3, a: np.array([5, 7, 11])}) == Rational(52, 3)


def test_evaluate_differentiates_through_a_definition():
    point = np.array([0.3, -1.2, 2.0])
    model = define(y[k], exp(a[k]) / Sum(exp(a[j]), j))
    slopes = evaluate(Derivative(y[k], a[j]), {K: 3, a: point}, model, over=[k, j])
    np.testing.assert_allclose(slopes.astype(float), finite_difference(softmax, point), atol=1e-10)


@pytest.mark.parametrize(
    "values, message", [({K: 3}, "nothing for a"), ({K: 3, a: [1, 2]}, "outside an array")]
)
def test_evaluate_names_what_is_missing(values, message):
    with pytest.raises(ValueError, match=message):
        evaluate(Sum(a[k], k), values)


def test_finite_differences_match_known_derivatives():
    point = np.array([0.5, -1.0, 1.5])
    np.testing.assert_allclose(finite_difference(rosen, point), rosen_der(point))
    hessian = finite_difference(lambda x: finite_difference(rosen, x), point)
    np.testing.assert_allclose(hessian, rosen_hess(point), atol=1e-6)


@pytest.mark.parametrize("other", [1 + 1e-7, np.nan, np.inf, [1, 1], monte_carlo([1.5, 1.6, 1.4])])
def test_compare_raises_on_a_mismatch(other):
    with pytest.raises(AssertionError, match="row: a gives 1, but b gives"):
        compare({"row": [1, other]}, ["a", "b"])


def test_compare_needs_two_finite_values():
    with pytest.raises(ValueError, match="two values"):
        compare({"row": [1, None]}, ["a", "b"])
    with pytest.raises(AssertionError):
        compare({"row": [np.inf, 1]}, ["a", "b"])


def test_a_table_shows_exact_forms_and_keeps_text_as_text():
    html = table({"<b>": [log(2), "<i>"]}, ["<u>", "note"])._repr_html_()
    assert r"\ln 2" in html and "0.693147" in html
    assert not any(tag in html for tag in ("<b>", "<i>", "<u>"))


@pytest.mark.parametrize("unit", [1e-3, 1, 4e3, 1e9])
def test_finite_differences_suit_the_units_of_each_coordinate(unit):
    phi = np.array([1, unit])
    w = np.array([0.3, 0.4]) / phi
    y = 1 / (1 + np.exp(-0.7))

    def gradient(w):
        return finite_difference(lambda w: np.logaddexp(0, w @ phi), w)

    assert gradient(w) == pytest.approx(y * phi, rel=1e-8)
    assert finite_difference(gradient, w) == pytest.approx(
        y * (1 - y) * np.outer(phi, phi), rel=2e-3 if unit < 1 else 1e-5
    )


@pytest.mark.parametrize(
    ("f", "x", "slope"),
    [
        (np.log, 1e-7, 1e7),
        (np.log, 1e12, 1e-12),
        (np.abs, 1e-4, 1),
        (np.cos, 0, 0),
        (np.sin, 1e5, np.cos(1e5)),
    ],
)
def test_finite_differences_at_awkward_points(f, x, slope):
    assert finite_difference(f, x) == pytest.approx(slope, rel=1e-7, abs=1e-20)


def test_the_footer_says_when_agreement_is_only_relative():
    def footer(row, tolerance):
        return compare({"p": row}, ["a", "b"], tolerance=tolerance).footer

    assert "relative" in footer([-1000, -1009], 0.01) and "relative" not in footer([-1000, -1000.009], 0.01)
    assert r"1.4 \times 10^{-2}" in footer([0, 0.013], 0.014)


def test_estimates_may_stand_in_any_column_and_labels_may_be_numbers():
    coin = monte_carlo([0, 1] * 50)
    assert "10^" not in compare({1: [coin, 0.5], 2: [coin, coin]}, [10, 20])._repr_html_()
    for wrong in (0.75, monte_carlo([1, 2] * 50)):
        with pytest.raises(AssertionError):
            compare({"p": [coin, wrong]}, ["a", "b"])


def test_rounding_error_is_not_mistaken_for_a_steep_function():
    def gradient(x):
        return finite_difference(lambda x: np.log(np.exp(3 + 2 * x[0] - x[1])) - 3, x)

    assert np.abs(finite_difference(gradient, [0, 0])).max() < 1e-8
