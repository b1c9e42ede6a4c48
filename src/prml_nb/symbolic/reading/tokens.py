"""Cut text into tokens, so that plain text, Unicode and LaTeX look alike from here on."""

import re
from dataclasses import replace

from . import spelling
from .limits import DEEPEST, LONGEST_NUMBER, LONGEST_TEXT
from .spelling import ACCENTS, FUNCTIONS, GREEK, KEYWORDS, OPERATORS, SIGNS, STYLES
from .tree import Node, Place, Unreadable

INDEX_LETTERS = "ijklmn"
PIECES = {
    **{word: f"NAME {letter}" for word, letter in GREEK.items()},
    **{word: f"FUNCTION {function}" for word, function in FUNCTIONS.items()},
    **OPERATORS,
}


def _any_of(words: object) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))  # type: ignore[call-overload]


# "deta" is d eta, not det a.
PIECE = re.compile(rf"d(?=eta)|{_any_of(PIECES)}|[A-Za-z]")
SIGN = re.compile(_any_of(sign for sign in SIGNS if not sign[-1].isalpha()))
SPACE = re.compile(r"(?:[ \t\r\f`]|~(?!=)|\\[ ,;:!>]|[%#][^\n]*)+")
# The dots of n = 1, ..., N.
THROUGH = r"((?<==[01])|(?<== [01]))(,( *2 *,)? *)?(\.\.\.?|\\[lc]?dots(\{\})?)( *,)?(?= *\w)"
ACCENT_AFTER = r"_?(bar|hat|tilde|star)(?![A-Za-z])"
PHRASES = {
    r"(np|sp|math|numpy|sympy)\.(?=[a-z])": "FILLER",
    r"(?i)(with respect to|w\.r\.t\.?|as a function of)": "WRT",
    r"(?i)(such that|s\.t\.|subject to)": "COMMA",
    r"(?i)non-negative": "PROPERTY nonnegative",
    r"(?i)non-zero": "PROPERTY nonzero",
    r"(?i)positive-definite": "PROPERTY definite",
    r"(?i)(is|are|be) an?\b": "FILLER",
}


def tokenize(text: str) -> list[Node]:
    """Return the tokens of the text: nodes without parts, whose kinds are in capitals."""
    if len(text) > LONGEST_TEXT:
        raise Unreadable(Place(text, LONGEST_TEXT), f"the text may have at most {LONGEST_TEXT} characters")
    scanner = Scanner(text)
    tokens = []
    while scanner.more():
        tokens += scanner.item()
    return tokens


class Scanner:
    """Each method consumes some text and returns its tokens."""

    def __init__(self, typed: str) -> None:
        self.typed = typed
        self.text, self.origins = spelling.as_latex(typed)
        self.at = self.start = self.depth = 0
        self.spaced = False
        self.in_subscript = self.in_text = False
        self.word_ends = 0  # the end of the run of letters that is being cut into pieces
        self.bracket_continues = False  # after \right., which breaks a bracket across lines

    def take(self, pattern: str | re.Pattern) -> str:
        found = re.compile(pattern).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def sees(self, pattern: str) -> bool:
        return bool(re.compile(pattern).match(self.text, self.at))

    def more(self) -> bool:
        """Pass over spaces, and say whether any text is left."""
        while (space := self.take(SPACE)) or self.take(r"\{\}"):
            self.spaced |= bool(space)
        return self.at < len(self.text)

    def place(self) -> Place:
        return Place(self.typed, self.origins[self.start])

    def token(self, description: str) -> list[Node]:
        kind, _, text = description.partition(" ")
        spaced, self.spaced = self.spaced, False
        return [Node(kind, text=text, place=self.place(), spaced=spaced)]

    def braced(self, tokens: list[Node]) -> list[Node]:
        first = tokens[0] if tokens else self.token("OPEN")[0]
        return [first.make("OPEN", text="{"), *tokens, *self.token("CLOSE {")]

    def at_line_start(self) -> bool:
        return not self.text[self.text.rfind("\n", 0, self.at) + 1 : self.at].strip()

    def item(self) -> list[Node]:
        self.start = self.at
        if self.take(r"\n"):
            return self.token("NEWLINE")
        if self.take(r"\$\$|\\[\[\]]"):
            return self.token("DISPLAY")
        if self.take(r"\$|\\[()]|(?<=  )\(\d+\.\d+\)(?= *(\n|$))"):  # or an equation's number
            return []
        if self.at_line_start() and self.take(r"\d{1,2}\. +(?=\S)"):
            return []  # the line's number
        if tight := self.take(r"\{[=<>]\}"):  # as in p(t{=}1)
            return self.token(SIGNS[tight[1]])
        if self.take(THROUGH):
            return self.token("RELATION through")
        if self.sees(r"\.?\d"):
            return self.number()
        if self.sees(r"[A-Za-z]"):
            return self.word()
        if self.sees(r"[ΣΠ]"):
            return (
                self.token("CAPITAL " + {"Σ": r"\Sigma", "Π": r"\Pi"}[self.take(".")])
                + self.trailing_digits()
            )
        if command := self.take(r"\\[A-Za-z]+"):
            return self.command(command[1:])
        if self.take(r"\^(\\prime|\{\\prime\})"):
            return self.token("PRIME")
        if caret := self.take(r"\^|\*\*"):
            return self.token(f"SUP {caret}") + self.superscript()
        if self.take("_"):
            return self.token("SUB") + self.subscript()
        if self.take(r"\.T\b"):
            return self.token("SUP ^") + self.token("LABEL T")
        if self.take(r"\\\\\[-?[\d.]+ ?[a-z]{2}\]"):
            return self.token("ROW")
        if self.sees(r"\.\."):
            raise Unreadable(self.place(), spelling.ELLIPSIS)
        if sign := self.take(SIGN):
            return self.token(SIGNS[sign])
        if self.take(r"[.:]"):
            return self.token("STOP")
        raise Unreadable(self.place(), "this character has no meaning here; a comment starts with %")

    def number(self) -> list[Node]:
        digits = self.take(r"\d*\.\d+|\d+")
        if self.sees(r"[eE][-+]?\d"):
            if digits != "1" and "." not in digits:
                raise Unreadable(self.place(), "write a power of ten as 2*10^-3, or put a space after the e")
            digits += self.take(r"[eE][-+]?\d+")
        mantissa, _, exponent = digits.lower().partition("e")
        if len(digits) > LONGEST_NUMBER or len(mantissa) + abs(int(exponent or 0)) > LONGEST_NUMBER:
            raise Unreadable(self.place(), f"a number may have at most {LONGEST_NUMBER} digits")
        return self.token(f"NUMBER {digits}")

    def word(self) -> list[Node]:
        """Read a keyword, or the first piece of a run such as ``2pix`` or ``xlny``."""
        if self.at >= self.word_ends:
            for phrase, meaning in PHRASES.items():
                if self.take(phrase):
                    return self.token(meaning)
            word = self.take(r"[A-Za-z]+")
            self.word_ends = self.at
            if word.lower() in KEYWORDS and not self.sees(r"[_^]"):
                return self.token(KEYWORDS[word.lower()])
            if re.fullmatch(f"(sum|prod)[{INDEX_LETTERS}]", word) and self.sees(r" "):  # sumk for sum_k
                return (
                    self.token(OPERATORS[word[:-1]]) + self.token("SUB") + self.braced(self.letters(word[-1]))
                )
            if word in ACCENTS and word != "dot":
                return self.accented(ACCENTS[word], self.argument(brackets="({"))
            if self.in_text and len(word) > 1 and word not in PIECES:
                return self.token(f"WORD {word}")
            self.refuse_prose(word)
            self.at = self.start
        piece = self.take(PIECE)
        tokens = self.token(PIECES.get(piece, f"NAME {piece}"))
        if tokens[0].kind != "NAME" or self.in_subscript:
            return tokens
        if accent := self.take(ACCENT_AFTER).lstrip("_"):
            star = accent == "star"
            tokens = tokens + self.label("SUP ^", r"\star") if star else self.accented(accent, tokens)
        if piece != "e" and (subscript := self.trailing_digits()):
            return tokens + subscript
        if piece != "E" and self.sees(r"\[(\d+|[i-n]([-+]\d)?)(, ?(\d+|[i-n]))*\]"):  # so is x[1]
            return tokens + self.token("SUB") + self.braced(self.argument(brackets="["))
        return tokens

    def trailing_digits(self) -> list[Node]:
        """x1 is x_1, and μ1 is μ_1."""
        digits = "" if self.in_subscript else self.take(r"\d+(?![\d.])")
        return self.token("SUB") + self.token(f"NUMBER {digits}") if digits else []

    def refuse_prose(self, word: str) -> None:
        pieces = PIECE.findall(re.sub(ACCENT_AFTER, "", word))
        letters = "".join(piece for piece in pieces if len(piece) == 1 and piece.islower())
        wordlike = len(letters) > 3 and letters != "".join(sorted(letters)) and re.search("[aeiou]", letters)
        if wordlike or word.lower() in spelling.PROSE or word in ("dot", "diff", "cost", "since", "using"):
            raise Unreadable(
                self.place(),
                f"“{word[:20]}” is not a word that is known here; put spaces between letters that are "
                rf"multiplied, write a name as \mathrm{{{word[:20]}}}, and start a comment with %",
            )

    def label(self, script: str, text: str) -> list[Node]:
        return self.token(script) + self.token(f"LABEL {text}")

    def command(self, name: str) -> list[Node]:
        if name in spelling.LAYOUT:
            self.take(r"\.")
            self.spaced = True
            return self.token("GAP") if name.endswith("quad") else []
        if name in spelling.LAYOUT_WITH_ARGUMENT:
            self.take(r"\*?\s*\{[^{}]*\}")
            return []
        if name in ("left", "right"):
            return self.sized(name)
        if name in ("begin", "end"):
            return self.environment(name)
        if name in spelling.FRACTIONS or name.endswith("binom"):
            kind = "FRAC binomial" if name.endswith("binom") else "FRAC fraction"
            return self.token(kind) + self.braced(self.argument()) + self.braced(self.argument())
        if name == "sqrt":
            degree = self.token("FRAC root")
            degree += self.braced(self.argument("[") if self.sees(r"\[") else self.token("NUMBER 2"))
            return degree + self.braced(self.argument(brackets="({"))
        if name in ("underbrace", "overbrace"):
            tokens = self.braced(self.argument())
            self.take(r"\s*[_^]\s*(\{([^{}]|\{[^{}]*\})*\}|\\?\w+)")
            return tokens
        if name in ("overset", "stackrel"):
            self.take(r"\s*\{([^{}]|\{[^{}]*\})*\}")
            return self.argument()
        if name == "mathsf" and self.sees(r"\s*(\{[a-z]\}|[a-z])"):  # PRML's vector of all the targets
            return self.styled("bold", closer="")
        if name in STYLES:
            self.take(r"\*")
            return self.styled(STYLES[name], closer="")
        if name in spelling.SWITCHES:
            return self.styled(spelling.SWITCHES[name], closer="}")
        if name in ACCENTS:
            return self.accented(ACCENTS[name], self.argument())
        if name == "not" and self.take(r"\s*="):
            return self.token("RELATION !=")
        if meaning := SIGNS.get("\\" + name) or PIECES.get(name):
            tokens = self.token(meaning)
            if tokens[0].kind == "NAME" and self.take(r"\{\}"):  # as a Greek letter in Unicode ends
                return tokens + self.trailing_digits()
            self.take(r" (?=[A-Za-z])" if tokens[0].kind != "NAME" else "")
            return tokens
        unknown = rf"this command is not known; write a name of your own as \mathrm{{{name[:20]}}}"
        raise Unreadable(self.place(), spelling.BEYOND.get(name, unknown))

    def sized(self, side: str) -> list[Node]:
        """Read \\left or \\right, which matter only before a bar or a full stop."""
        if self.take(r"\s*\."):
            opens = side == "left" and not self.bracket_continues
            self.bracket_continues = side == "right"
            return self.token("OPEN |") if opens else []
        tokens = self.item() if self.more() else []
        if tokens and tokens[0].kind == "BAR":
            return [replace(tokens[0], kind="OPEN" if side == "left" else "CLOSE")]
        return tokens

    def environment(self, side: str) -> list[Node]:
        name = self.take(r"\s*\{[A-Za-z]+\*?\}").strip(" \n{}*")
        if name in spelling.MATRICES:
            tokens = self.token("MATRIX" if side == "begin" else "END")
            if name == "vmatrix":
                return self.token("OPEN |") + tokens if side == "begin" else tokens + self.token("CLOSE |")
            return tokens
        if not re.fullmatch("align(ed)?(at)?|equation|gather(ed)?|split|eqnarray|multline|array", name):
            raise Unreadable(self.place(), "the environments that can be read are align and pmatrix")
        self.take(r"\{[lcr\d ]+\}" if side == "begin" and name.endswith(("at", "array")) else "")
        return self.token(f"DISPLAY {side}")

    def until(self, closer: str) -> list[Node]:
        """Read up to the bracket that closes this one, and leave that bracket unread."""
        place, opener = self.place(), {"}": "{", ")": "(", "]": "["}[closer]
        self.depth += 1
        if self.depth > DEEPEST:
            raise Unreadable(place, f"brackets may be nested at most {DEEPEST} deep")
        tokens: list[Node] = []
        unclosed = 0
        while self.more() and (unclosed or self.text[self.at] != closer):
            new = self.item()
            unclosed += sum(t.is_a("OPEN", opener) - t.is_a("CLOSE", opener) for t in new)
            tokens += new
        if not self.more():
            raise Unreadable(place, f"this bracket is never closed; add {closer}")
        self.depth -= 1
        return tokens

    def argument(self, brackets: str = "{") -> list[Node]:
        """Read what a LaTeX command applies to: a bracket's contents, one character or one command."""
        spaced = self.spaced
        self.take(r"\s*")
        if self.at == len(self.text) or self.depth > DEEPEST:
            raise Unreadable(self.place(), r"something must follow this, as in \frac{a}{b} or \bar{x}")
        self.start, self.spaced = self.at, spaced
        if self.text[self.at] in brackets:
            tokens = self.until({"{": "}", "(": ")", "[": "]"}[self.take(".")])
            self.at += 1
            return tokens
        if digit := self.take(r"\d"):
            return self.token(f"NUMBER {digit}")
        if letter := self.take(_any_of(GREEK) + "|[A-Za-z]"):
            self.word_ends = self.at
            return self.token(f"NAME {GREEK.get(letter, letter)}")
        self.depth += 1
        tokens = self.item()
        self.depth -= 1
        return tokens

    def styled(self, style: str, closer: str) -> list[Node]:
        was, self.in_text = self.in_text, style == "upright"
        self.take(r"\s*")
        tokens = self.until(closer) if closer else self.argument()
        self.in_text = was
        if style == "upright":
            return self.upright(tokens)
        if style == "bold":  # the n of \mathbf{x_n} and the T of \mathbf{x^T} stay as they are
            scripts = next((i for i, t in enumerate(tokens) if t.kind in ("SUB", "SUP")), len(tokens))
            bold = [replace(t, bold=True) if t.kind in ("NAME", "NUMBER") else t for t in tokens[:scripts]]
            return [replace(t, kind="NAME", bold=True) if t.kind == "CAPITAL" else t for t in bold] + tokens[
                scripts:
            ]
        if style == "mathbb" and len(tokens) == 1 and tokens[0].text in ("1", "I"):
            return [tokens[0].make("NAME", text="I")]
        return tokens if style == "plain" else self.accented(style, tokens)

    def upright(self, tokens: list[Node]) -> list[Node]:
        """One word is a name. Several are a remark, unless they are a hypothesis."""
        if len(tokens) == 1 and tokens[0].kind == "WORD":
            return [tokens[0].make("NAME", text=rf"\mathrm{{{tokens[0].text}}}")]
        numbered = tokens and tokens[0].is_a("OPEN", "(") and tokens[-1].is_a("CLOSE", "(")
        if numbered or any(token.kind == "WORD" for token in tokens):
            return [tokens[0].make("REMARK")]
        return tokens

    def accented(self, accent: str, tokens: list[Node]) -> list[Node]:
        if not tokens or tokens[0].kind != "NAME" or (tokens[1:] and tokens[1].kind != "SUB"):
            raise Unreadable(self.place(), rf"only one letter can take this mark, as in \{accent}{{x}}")
        return [replace(tokens[0], text=rf"\{accent}{{{tokens[0].text}}}"), *tokens[1:]]

    def worded_label(self) -> str:
        """Read a script that is an upright word, such as ``\\mathrm{AV}`` or ``{\\rm new}``."""
        upright = _any_of(name for name, style in STYLES.items() if style == "upright")
        word = r"[A-Za-z]{2,12}"
        found = self.take(
            rf"\\({upright})\{{{word}\}}|\{{\s*\\({upright})\{{\(?{word}\)?\}}\s*\}}|\{{\\rm {word}\}}"
            r"|\\m(in|ax)\b|\{\\m(in|ax)\}"
        )
        return rf"\mathrm{{{re.findall(word, found)[-1]}}}" if found else ""

    def superscript(self) -> list[Node]:
        self.take(r" *")
        if self.take(r"\*|\\ast\b|\\star\b|\{\s*(\*|\\ast|\\star)(\{\})?\s*\}"):
            return self.token(r"LABEL \star")
        if sign := self.take(r"\{[-+]\}|[-+](?![\w({\\.])"):
            return self.token("LABEL " + sign.strip("{}"))
        if word := self.take(r"[{(]{0,1}(old|new)\b[)}]{0,1}(?<![^(]old\))(?<![^(]new\))|\{\((old|new)\)\}"):
            return self.token(rf"LABEL \mathrm{{{word.strip('({})')}}}")
        if label := self.worded_label():
            return self.token(f"LABEL {label}")
        if upright := self.take(
            r"\{\\(mathrm|text|rm)( [A-SU-Z]|\{[A-SU-Z]\})\}|\\(mathrm|text)\{[A-SU-Z]\}"
        ):
            return self.token(rf"LABEL \mathrm{{{upright.rstrip('}')[-1]}}}")
        self.word_ends = self.at + len(re.split("[^A-Za-z]", self.text[self.at : self.at + 40])[0])
        return self.token("LABEL T") if self.take(r"T(?![_a-z]{3})|T(?=[a-z])") else []

    def subscript(self) -> list[Node]:
        self.take(r" *")
        if sign := self.take(r"[-+](?![\w\\(])|[-+](?=[A-Za-z\\(])|\{[-+]\}"):
            return self.token("LABEL " + sign.strip("{}"))
        if label := self.worded_label():
            return self.token(f"LABEL {label}")
        if word := self.take(r"\{[A-Za-z]{2,12}\}").strip("{}"):
            return self.braced(self.letters(word))
        if start := self.take(r"[a-z]=\d+(?=\^)"):  # sum_n=1^N
            return self.braced(
                [
                    *self.token(f"NAME {start[0]}"),
                    *self.token("RELATION =="),
                    *self.token(f"NUMBER {start[2:]}"),
                ]
            )
        if self.sees("[A-Za-z]"):
            return self.braced(self.bare_subscript())
        if digits := self.take(r"\d+"):
            return self.token(f"NUMBER {digits}")
        was, self.in_subscript = self.in_subscript, True
        tokens = self.braced(self.argument(brackets="({"))
        self.in_subscript = was
        return tokens

    def letters(self, word: str) -> list[Node]:
        """Read a subscript of several letters as indices (nk), one Greek letter (tau) or a label (ML)."""
        if word in GREEK:
            return self.token(f"NAME {GREEK[word]}")
        indices = word.islower() and (len(word) <= 2 or set(word) <= set(INDEX_LETTERS))
        if len(word) == 1 or (indices and word not in spelling.LABELS - {"in", "ml"}):
            return [token for letter in word for token in self.token(f"NAME {letter}")]
        return self.token(rf"LABEL \mathrm{{{word}}}")

    def bare_subscript(self) -> list[Node]:
        """Find where a subscript without braces ends: t_nk has two indices, but y_ky_j is a product."""
        start = self.at
        word = self.take(r"[A-Za-z]{1,12}")
        if word not in GREEK and (word not in spelling.LABELS or self.sees("_")):
            following = re.search(rf"(?<=.)({_any_of(PIECES.keys() - {'ln'})}|ln(?=.)|ln$(?<=.ln))", word)
            if following and set(word[: following.start()]) <= set(INDEX_LETTERS + "MN"):
                word = word[: following.start()]
            elif self.sees("_") and len(word) > 1:
                word = word[:-1]
            if run := re.match(r"[A-Z]+|[i-n]+(?=[A-Z]|[abet-z]{1,2}$)", word):
                word = run[0]
            elif re.fullmatch("[i-n][^i-n]", word):
                raise Unreadable(
                    self.place(),
                    f"write x_{{{word}}} for two indices, or x_{word[0]} {word[1]} for a product",
                )
        self.at = start + len(word)
        self.word_ends = self.at + len(re.split("[^A-Za-z]", self.text[self.at : self.at + 40])[0])
        tokens = self.letters(word)
        digits = self.take(r"\d+") if word.islower() else ""
        return tokens + self.token(f"NUMBER {digits}") if digits else tokens
