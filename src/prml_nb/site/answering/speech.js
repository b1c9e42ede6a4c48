// A screen reader flattens the formulas in a description, and shuffles those in a live region. So both get words.
window.prmlInWords = (() => {
  const WORDS = {
    "=": "equals", ":=": "is defined as", "≠": "is not", "<": "less than", ">": "greater than", "≤": "at most",
    "≥": "at least", "∈": "in", "+": "plus", "−": "minus", "/": "over", "!": "factorial", "?": "in doubt",
    "(": "open bracket", ")": "close bracket", "[": "open square bracket", "]": "close square bracket",
    "{": "open brace", "}": "close brace", "|": "bar", "‖": "double bar", "∥": "double bar", "∣": "given",
    "∑": "sum", "∏": "product", "∫": "integral", "∂": "partial", "∇": "nabla",
    "^": "hat", "~": "tilde", "¯": "overbar", "―": "overbar", "′": "prime", "\u2061": "",
  };

  function tokenInWords(token) {
    const text = token.textContent;
    const bold = token.getAttribute("mathvariant")?.includes("bold") ? "bold " : "";
    const capital = /^\p{Lu}$/u.test(text) ? "capital " : "";
    return WORDS[text] ?? bold + capital + text.normalize("NFKC"); // a voice knows ε, and may not know ϵ
  }

  function mathInWords(node) {
    if (node.matches("mi, mn, mo, mtext")) return tokenInWords(node);
    const parts = [...node.children].map(mathInWords);
    const script = (name, i) => {
      const isLong = node.children[i].querySelectorAll("mi, mn, mo, mtext").length > 1;
      return `${name} ${parts[i]}${isLong ? `, end ${name},` : ""}`;
    };
    switch (node.localName) {
      case "mfrac":
        if (node.getAttribute("linethickness") === "0") return `${parts[0]}, choose ${parts[1]}`;
        return `fraction ${parts[0]}, over ${parts[1]}, end fraction,`;
      case "msqrt":
        return `square root of ${parts.join(" ")}, end root,`;
      case "mroot":
        return `root ${parts[1]} of ${parts[0]}, end root,`;
      case "msub":
      case "munder":
        return `${parts[0]} ${script("sub", 1)}`;
      case "msup":
        return `${parts[0]} ${script("super", 1)}`;
      case "msubsup":
        return `${parts[0]} ${script("sub", 1)} ${script("super", 2)}`;
      case "munderover":
        return `${parts[0]} from ${parts[1]} to ${parts[2]} of`;
      case "mtr":
        return `row ${parts.join(", ")};`;
      default:
        return parts.join(" ");
    }
  }

  // The reader can turn off the MathML that MathJax puts in the page, so this asks for it anew.
  function mathmlOf(container) {
    const [formula] = MathJax.startup.document.getMathItemsWithin(container.parentElement);
    return new DOMParser().parseFromString(MathJax.startup.toMML(formula.root), "text/html").querySelector("math");
  }

  function textOf(node) {
    if (node instanceof Text) return node.data;
    if (!(node instanceof Element) || node.matches("style")) return "";
    if (node.matches("mjx-container")) return ` ${mathInWords(mathmlOf(node))}`;
    const start = node.matches(".prml-step") ? " Step: " : "";
    const stop = node.matches("p, .prml-rhs, .prml-status, .prml-why") ? ". " : "";
    return start + [...node.childNodes].map(textOf).join("") + stop;
  }

  // What a typeset element says, as one line, with a single mark wherever several meet.
  function inWords(element) {
    const oneMark = (marks) => `${[..."?.,"].find((mark) => marks.includes(mark))} `;
    return textOf(element).replace(/\s*[?.,][\s?.,]*\s/g, oneMark).replace(/\s+/g, " ").trim();
  }

  return inWords;
})();
