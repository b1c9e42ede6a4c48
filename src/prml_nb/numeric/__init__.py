"""The numerical check of a page: independent estimates, and tables that compare them with derived values."""

from .estimates import finite_difference, monte_carlo
from .tables import compare, table

__all__ = ["compare", "finite_difference", "monte_carlo", "table"]
