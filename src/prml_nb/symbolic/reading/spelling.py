"""The many spellings of each symbol, and the translation of Unicode into LaTeX."""

import re
import unicodedata

from .tree import Place, Unreadable


def _table(rows: dict[str, str]) -> dict[str, str]:
    """Turn "meaning: its spellings" into "spelling: its meaning"."""
    return {spelling: meaning for meaning, spellings in rows.items() for spelling in spellings.split()}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_GREEK_WORDS = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
    "chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
GREEK = {word: "\\" + word for word in _GREEK_WORDS.split()} | _table({
    r"\epsilon": "varepsilon eps", r"\phi": "varphi", r"\theta": "vartheta", r"\rho": "varrho",
    r"\lambda": "lamda lam", r"\Lambda": "Lamda", r"\ell": "ell",
})  # fmt: skip
FUNCTIONS = _table({
    "ln": "ln log Ln Log", "exp": "exp Exp", "sqrt": "sqrt Sqrt", "abs": "abs Abs", "erf": "erf",
    "erfc": "erfc", "sin": "sin", "cos": "cos", "tan": "tan", "sinh": "sinh", "cosh": "cosh", "tanh": "tanh",
    "sech": "sech", "asin": "arcsin asin", "acos": "arccos acos", "atan": "arctan atan",
    "atanh": "artanh arctanh atanh", "sign": "sign sgn", "max": "max Max", "min": "min Min",
    "sigmoid": "sigmoid", "logit": "logit", "trace": "Tr tr trace Trace", "det": "det Det", "inverse": "inv",
    "norm": "norm", "diag": "diag", "var": "var Var", "cov": "cov Cov",
})  # fmt: skip
# Each of these is one token, given as "KIND" or "KIND text".
SIGNS = _table({
    "SIGN +": "+", "SIGN -": "-", "TIMES *": r"* @ \times \ast", "TIMES .": r"\cdot \bullet",
    "SLASH": r"/ \div", "COMMA": ", ;", "BANG": "!", "PRIME": r"' \prime", "MID": r"\mid",
    "RELATION ==": r"= == \equiv", "RELATION !=": r"!= /= <> \ne \neq", "RELATION <": r"< \lt",
    "RELATION >": r"> \gt", "RELATION <=": r"<= =< \le \leq \leqslant \leqq", "RELATION in": r"\in",
    "RELATION >=": r">= \ge \geq \geqslant \geqq", "RELATION :=": r":= \coloneqq \triangleq",
    "RELATION approx": r"~= \approx \simeq", "RELATION propto": r"\propto",
    "RELATION to": r"-> \to \rightarrow",
    "OPEN (": "(", "OPEN [": r"[ \lbrack", "OPEN {": "{", r"OPEN \{": r"\{ \lbrace",
    "CLOSE (": ")", "CLOSE [": r"] \rbrack", "CLOSE {": "}", r"CLOSE \{": r"\} \rbrace",
    "BAR |": r"| \vert \lvert \rvert", "BAR ||": r"|| \| \Vert \lVert \rVert",
    "BIG sum": r"\sum", "BIG prod": r"\prod", "BIG lim": r"\lim", "INTEGRAL": r"\int",
    "PARTIAL": r"\partial", "NABLA": r"\nabla", "INFINITY": r"\infty", "LABEL T": r"\top \intercal",
    r"LABEL \star": r"\star",
    r"LABEL \perp": r"\perp", "FOR": r"\forall", "CELL": "&", "ROW": r"\\ \cr \newline",
    "BREAK": r"=> ==> <=> \Rightarrow \implies \Longrightarrow \iff \Leftrightarrow \therefore",
})  # fmt: skip
# These may stand inside a run of letters, as in "xsum_n".
OPERATORS = _table({
    "BIG sum": "sum Sum", "BIG prod": "prod Prod product Product", "BIG lim": "lim", "PARTIAL": "partial",
    "INTEGRAL": "int integral Integral", "NABLA": "nabla grad", "INFINITY": "inf infty infinity oo",
})  # fmt: skip
# These count only as whole words, in either case.
KEYWORDS = _table({
    "GIVEN": "given let assume suppose define", "WHERE": "where with", "FOR": "for forall if when",
    "COMMA": "and", "RELATION in": "in", "RELATION propto": "propto", "RELATION approx": "approx",
    "BREAK": "so then hence thus therefore", "CONSTANT": "const constant", "WRT": "wrt",
    "PROPERTY symmetric": "symmetric", "PROPERTY invertible": "invertible nonsingular",
    "PROPERTY definite": "definite", "PROPERTY positive": "positive", "PROPERTY negative": "negative",
    "PROPERTY nonnegative": "nonnegative", "PROPERTY nonzero": "nonzero", "PROPERTY real": "real",
    "PROPERTY integer": "integer integers", "PROPERTY vector": "vector vectors", "PROPERTY binary": "binary",
    "PROPERTY matrix": "matrix matrices", "FILLER": "is are all every each that",
})  # fmt: skip
STYLES = _table({
    "bold": "mathbf boldsymbol bm pmb vec bold mathbfit textbf", "plain": "mathit mathnormal boxed",
    "upright": "mathrm mathsf operatorname text textrm textit mbox textnormal",
    "mathcal": "mathcal mathscr", "mathbb": "mathbb mathds Bbb",
})  # fmt: skip
SWITCHES = {"bf": "bold", "rm": "upright", "sf": "upright", "cal": "mathcal", "it": "plain"}  # as in {\bf x}
ACCENTS = _table({"bar": "bar overline", "hat": "hat widehat", "tilde": "tilde widetilde", "dot": "dot"})
FRACTIONS = _words("frac dfrac tfrac cfrac nicefrac")
LABELS = _words("min max new old in out ml map mle mix lin")  # words, though their letters could be indices
PROSE = _words("the we by of to it or use get has but not now see can via let")
LAYOUT = _words(
    "quad qquad displaystyle textstyle limits nolimits nonumber notag enspace thinspace space middle "
    "big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm mathop checkmark square qed"
)
LAYOUT_WITH_ARGUMENT = _words("tag label hspace vspace phantom color textcolor eqref")
MATRICES = _words("pmatrix bmatrix matrix smallmatrix vmatrix")
ELLIPSIS = r"write the terms as a sum or a product, such as \sum_{n=1}^N x_n"
BEYOND = {
    "dots": ELLIPSIS, "ldots": ELLIPSIS, "cdots": ELLIPSIS, "pm": "check the two signs on separate lines",
    "over": r"write a fraction as \frac{a}{b} or a/b", "choose": r"write \binom{N}{m}",
    "langle": r"write an average as \mathbb{E}[x], and an inner product as x^T y",
    "sim": r"say what the distribution gives, as in: given \mathbb{E}[x] = \mu",
    "iint": r"write \int \int", "arg": "check that the slope is zero instead",
}  # fmt: skip

_UNICODE = _table({
    "-": "− – — ‐ ‑", r"\times": "×", "*": "∗", r"\cdot": "· ⋅ ∙ •", "/": "÷ ⁄ ∕", "<=": "≤ ⩽ ≦",
    ">=": "≥ ⩾ ≧", r"\ell": "ℓ",
    "!=": "≠", ":=": "≔ ≜ ≝", "=": "≡", r"\approx": "≈ ≃", r"\propto": "∝", r"\in": "∈", r"\to": "→",
    r"\sum": "∑", r"\prod": "∏", r"\int": "∫", r"\partial": "∂", r"\nabla": "∇", r"\infty": "∞", "sqrt": "√",
    "||": "‖ ∥", "|": "∣", "'": "′ ’", "''": "″", r"\top": "⊤", r"\star": "⋆ ★", r"\forall": "∀",
    r"\implies": "⇒ ⟹ ⇔ ⟺ ∴", r"\pm": "±", r"\dots": "… ⋯", r"\langle": "⟨", r"\Delta": "∆", r"\sim": "∼",
})  # fmt: skip
_COMBINING = {"\u0304": "bar", "\u0305": "bar", "\u0302": "hat", "\u0303": "tilde", "\u20d7": "vec"}
_FONTS = {"BOLD": r"\mathbf", "DOUBLE-STRUCK": r"\mathbb", "SCRIPT": r"\mathcal"}
_SCRIPTS = {"<super>": "^", "<sub>": "_"}


def as_latex(text: str) -> tuple[str, list[int]]:
    """Return the text with its Unicode spelled in LaTeX, and the offset at which each character was typed.

    A capital sigma or pi stays, since only what follows it tells a sum from a covariance.
    """
    pieces: list[tuple[str, int]] = []
    script = ""  # "^" or "_", within a run of raised or lowered characters
    for offset, character in enumerate(text):
        decomposition = unicodedata.decomposition(character).partition(" ")[0]
        level = _SCRIPTS.get(decomposition, "")
        if level != script:
            pieces.append(("}" * bool(script) + (level + "{") * bool(level), offset))
            script = level
        if character.isascii() or character in "ΣΠ":
            pieces.append((character, offset))
        elif character in _UNICODE:
            pieces.append((_ended(_UNICODE[character]), offset))
        elif decomposition == "<fraction>":
            pieces.append((r"\frac{{{}}}{{{}}}".format(*_plain(character).split("⁄")), offset))
        else:
            for part in unicodedata.normalize("NFD", character):
                if part in _COMBINING and pieces:
                    letter, start = pieces.pop()
                    pieces.append((f"\\{_COMBINING[part]}{{{letter}}}", start))
                else:
                    pieces.append((_letter(part, Place(text, offset)), offset))
    pieces.append(("}" * bool(script), len(text)))
    origins = [offset for piece, offset in pieces for _ in piece]
    return "".join(piece for piece, _ in pieces), [*origins, len(text)]


def _plain(character: str) -> str:
    return unicodedata.normalize("NFKC", character)


def _ended(spelling: str) -> str:
    """End a command with empty braces, since a space would change how ``1/2σ`` is read."""
    return spelling + "{}" * spelling[-1].isalpha()


def _letter(character: str, place: Place) -> str:
    if character.isspace() or unicodedata.category(character) == "Cf":
        return " " * character.isspace()
    plain = _plain(character)
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(plain[0], ""))
    word = greek and (greek[2].lower() if greek[1] == "SMALL" else greek[2].capitalize())
    if word in GREEK:
        plain = _ended(GREEK[word])
    elif plain in _UNICODE:
        plain = _ended(_UNICODE[plain])
    elif not plain.isascii():
        raise Unreadable(place, "this character has no meaning here; use letters, digits or LaTeX")
    described = unicodedata.name(character, "").split()
    font = next((command for style, command in _FONTS.items() if style in described), "")
    return f"{font}{{{plain}}}" if font else plain
