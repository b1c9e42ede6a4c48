"""The bundled real tables. CREDITS.md, beside this file, says who collected them."""

from importlib.resources import files

import numpy as np
from numpy.typing import NDArray


def load_penguins() -> NDArray[np.void]:
    """Return the 342 measured Palmer penguins, as a table with named columns.

    Kristen Gorman and the Palmer Station Long Term Ecological Research Program collected the data (CC0;
    Gorman, Williams and Fraser, PLoS ONE 9(3): e90081, 2014). Two birds that were never measured are
    left out.

    Returns
    -------
    structured array, shape (342,)
        Text columns ``species``, ``island`` and ``sex`` (``"NA"`` for nine birds); numeric columns
        ``bill_length_mm``, ``bill_depth_mm``, ``flipper_length_mm``, ``body_mass_g`` and ``year``.
        ``"NA"`` is refused as a label, so to predict sex take ``birds[birds["sex"] != "NA"]``.

    Examples
    --------
    >>> birds = load_penguins()
    >>> gentoo = birds[birds["species"] == "Gentoo"]
    >>> len(gentoo), round(gentoo["body_mass_g"].mean())
    (123, 5076)
    """
    lines = _lines("penguins.csv")
    return _table([line for line in lines if "NA,NA" not in line])


def load_election() -> NDArray[np.void]:
    """Return 944 respondents of the 1996 American National Election Study, with named columns.

    The extract is in the public domain, and is the one that statsmodels calls ``anes96``.

    Returns
    -------
    structured array, shape (944,)
        Integer columns: ``vote`` (0 Clinton, 1 Dole); ``PID`` (party, from 0, strong Democrat, to 6, strong
        Republican); ``selfLR``, ``ClinLR`` and ``DoleLR`` (where respondents place themselves and each
        candidate, from 1, extremely liberal, to 7, extremely conservative); ``age`` in years; ``educ``
        (1 to 7); ``income`` (24 bands); ``TVnews`` (times a week); ``popul`` (of the place, in thousands).

    Examples
    --------
    >>> voters = load_election()
    >>> print(len(voters), voters["vote"].sum())
    944 393
    """
    return _table(_lines("election.csv"))


def _lines(name: str) -> list[str]:
    return files("prml_nb.datasets").joinpath(name).read_text(encoding="utf-8").splitlines()


def _table(lines: list[str]) -> NDArray[np.void]:
    return np.genfromtxt(lines, delimiter=",", names=True, dtype=None)
