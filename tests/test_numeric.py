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
