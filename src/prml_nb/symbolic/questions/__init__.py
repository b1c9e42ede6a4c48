"""Questions, declared as data, and the marking of the answers that readers type."""

from .feedback import Feedback
from .question import Question

__all__ = ["Feedback", "Question"]
