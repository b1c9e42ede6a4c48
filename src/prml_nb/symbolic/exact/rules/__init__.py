"""The table of rules. Each states its side conditions, asks the context for them, and does not fire without.

A rewrite returns a term equal to the one that it is given, and the normal form applies them all, in this
order. A reduction turns a goal into smaller goals, and the prover searches among them.
"""

import sympy as sp

from ..context import Rewrite
from ..goals import Reduction
from ..terms import Averaged, Binder, Integrated, Multiplied, OfSquare, Square, Summed, Whether
from . import bounds, cases, combinations, elementary, integrals, matrices, series, sums

REWRITES: list[tuple[type | tuple[type, ...], Rewrite]] = [
    ((sp.Mul, sp.Pow), elementary.distribute),
    (sp.Pow, elementary.split_power),
    (sp.Pow, elementary.split_exponent),
    (sp.exp, elementary.split_exp),
    (sp.log, elementary.split_log),
    (tuple(elementary.IN_SIMPLER_FUNCTIONS), elementary.simpler_function),
    (sp.gamma, elementary.shift_gamma),
    (sp.binomial, elementary.binomial_by_gammas),
    (sp.Abs, elementary.absolute_value),
    ((sp.Max, sp.Min), elementary.larger_or_smaller),
    (sp.sign, elementary.known_sign),
    (Whether, elementary.known_indicator),
    (sp.Rel, elementary.known_condition),
    (sp.KroneckerDelta, elementary.standard_delta),
    (sp.Function, elementary.cancel_arguments),
    (Binder, sums.checked_limits),
    ((Summed, Multiplied), sums.write_out),
    ((Summed, Integrated, Averaged), sums.linearity),
    (Multiplied, sums.split_product),
    (Square, matrices.standard_square),
    (OfSquare, matrices.small_matrix),
    (OfSquare, matrices.diagonal_matrix),
    (OfSquare, matrices.multiple_of_matrix),
    (OfSquare, matrices.inverse_of_inverse),
    (OfSquare, matrices.product_of_squares),
    (OfSquare, matrices.transposed_matrix),
    ((sp.Symbol, sp.Function, Binder, OfSquare), elementary.by_hypothesis),
    (Summed, series.sum_of_powers),
    (Summed, series.geometric_sum),
    (Summed, series.binomial_sum),
    ((Summed, Multiplied), sums.shift_index),
    ((Summed, Multiplied), sums.drop_end_terms),
    (Summed, sums.extend_range),
    (Integrated, integrals.polynomial_integral),
    (Integrated, integrals.gaussian_integral),
    (Integrated, integrals.gamma_integral),
    (Integrated, integrals.beta_integral),
]
# sympy can take long, so it is asked only if the rules above were not enough.
LAST_RESORT: list[tuple[type | tuple[type, ...], Rewrite]] = [
    ((Integrated, Summed), integrals.closed_form_from_sympy)
]

# Each case of these has fewer things to split on, so the search does not count them towards its depth.
SPLITS: list[Reduction] = [cases.by_values]
REDUCTIONS: list[Reduction] = [
    cases.factors_of_zero,
    cases.common_range,
    cases.by_summands,
    cases.by_factors,
    bounds.subtract_known,
    cases.equal_arguments,
    combinations.combine_equations,
    matrices.update_formulas,
    matrices.definite_as_squares,
    cases.by_sign,
    bounds.jensen,
    bounds.tangents,
    bounds.monotone_sides,
    cases.by_parts,
    bounds.complete_square,
    bounds.mean_value,
    bounds.concave_between_ends,
]
