"""Seeded toy data like those behind the figures of chapter 14, and two real tables."""

from .real import load_election, load_penguins
from .toy import (
    make_blobs,
    make_logistic_mixture,
    make_moons,
    make_sine,
    make_two_lines,
    make_vector_lines,
)

__all__ = [
    "load_election",
    "load_penguins",
    "make_blobs",
    "make_logistic_mixture",
    "make_moons",
    "make_sine",
    "make_two_lines",
    "make_vector_lines",
]
