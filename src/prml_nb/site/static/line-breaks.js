// MathJax 3 cannot break a line. This regroups the pieces of a typeset formula into nested rows that wrap,
// with the best places to break outermost, so the browser uses a worse place only when it must.
window.breakable = (() => {
  const RELATIONS = "=<>≤≥≠≈≃≅∝∈∼≡→⇒⇔⟹⟺⩽⩾∣";
  const SIGNS = "+−±∓×⋅";
  const [OPENERS, CLOSERS] = ["([{⟨", ")]}⟩"];
  const LARGE_OPERATORS = "∑∏∫";
  const FUNCTION_APPLIED = "\u2061";
  const SCRIPTED = "mjx-msub, mjx-msup, mjx-msubsup";
  // What a break costs. One level of brackets costs more than any of the first five.
  const COST = { gap: 0, comma: 1, relation: 2, sign: 3, factor: 4, bracket: 10, argument: 15, never: Infinity };

  function element(className, children) {
    const made = Object.assign(document.createElement("span"), { className });
    made.append(...children);
    return made;
  }

  // The operator or bracket that a piece is, with or without scripts. "" for any other piece.
  function operatorOf(node) {
    if (node.matches("mjx-mo")) {
      const code = node.querySelector("[class*=mjx-c]")?.className.match(/mjx-c([\dA-F]+)/);
      return code ? String.fromCodePoint(parseInt(code[1], 16)) : "";
    }
    const isWrapper = node.matches(SCRIPTED) || (node.matches("mjx-texatom") && node.children.length === 1);
    const holder = node.matches("mjx-mover, mjx-munder, mjx-munderover") ? node.querySelector("mjx-base") ?? node : isWrapper && node;
    return holder?.firstElementChild ? operatorOf(holder.firstElementChild) : "";
  }
  const isOneOf = (characters, node) => [...characters].includes(operatorOf(node));

  // A row of pieces can be opened up unless it changes their size or style. So can a bracket with a power.
  function contentsOf(node) {
    const isRow = node.matches("mjx-mrow, mjx-mstyle, mjx-texatom") && !node.matches("[size], [style*=color], [style*=font]");
    const isPowerOfRow = node.matches(SCRIPTED) && !node.matches("[size]") && node.firstElementChild.matches("mjx-mrow");
    return isRow || isPowerOfRow ? [...node.children] : null;
  }

  // Return the formula's pieces in order, each with the number of brackets around it.
  function piecesOf(nodes, outside = 0) {
    let depth = outside;
    return nodes.flatMap((node) => {
      const contents = contentsOf(node);
      if (contents) {
        if (node.hasAttribute("space")) contents[0]?.setAttribute("space", node.getAttribute("space"));
        const isFence = node.matches("mjx-mrow") && contents.length > 2 && isOneOf("|∥‖", contents[0]);
        const inner = piecesOf(contents, depth + Number(isFence));
        if (isFence) inner[0].depth = depth;
        return inner;
      }
      if (isOneOf(CLOSERS, node)) depth = Math.max(outside, depth - 1);
      const piece = { node, depth };
      if (isOneOf(OPENERS, node)) depth += 1;
      const isEmpty = node.matches("mjx-mi, mjx-tstrut") && !node.firstChild;
      return isEmpty ? [] : [piece];
    });
  }

  const spaceOf = (node) => (node.matches("mjx-mspace") ? parseFloat(node.style.width || node.style.marginRight) || 0 : null);

  // The cost of a break before `node`, which comes after `last` and a typed space of `gap` ems.
  function costBefore(node, last, gap) {
    if (!last || spaceOf(node) !== null || node.matches("mjx-script")) return COST.never;
    if (gap >= 1) return COST.gap;
    if (isOneOf(`${CLOSERS},.;:!|∥‖${FUNCTION_APPLIED}`, node) || isOneOf(`${OPENERS}${RELATIONS}${SIGNS}`, last)) return COST.never;
    const startsWords = node.matches("mjx-mtext") && (gap > 0.2 || node.matches(":has(> .mjx-cA0:first-child)"));
    if (isOneOf(",;", last) || startsWords) return COST.comma;
    if (isOneOf(RELATIONS, node)) return COST.relation;
    if (isOneOf(SIGNS, node)) return COST.sign;
    const followsFunction = isOneOf(`${LARGE_OPERATORS}${FUNCTION_APPLIED}`, last) || gap < 0;
    const startsFactor = gap > 0 || node.hasAttribute("space") || isOneOf(CLOSERS, last) || last.matches("mjx-script, mjx-mfrac");
    if (startsFactor && !followsFunction) return COST.factor;
    return isOneOf(OPENERS, node) && !followsFunction ? COST.never : COST.argument;
  }

  function withCosts(pieces) {
    let [last, gap] = [null, 0];
    return pieces.map(({ node, depth }, i) => {
      const own = costBefore(node, last, gap);
      const leavesStub = (own === COST.relation && i <= 2) || (own === COST.factor && i >= pieces.length - 2); // "x" or "dx"
      const cost = (leavesStub ? COST.argument : own) + depth * COST.bracket;
      const space = spaceOf(node);
      [last, gap] = space === null ? [node, 0] : [last, gap + space];
      return { node, cost };
    });
  }

  // Part the pieces at their cheapest breaks, and each part at its own.
  function nest(pieces) {
    const cheapest = Math.min(...pieces.slice(1).map((piece) => piece.cost));
    if (cheapest === COST.never) return element("prml-run", pieces.map((piece) => piece.node));
    const starts = [...pieces.keys()].filter((i) => i === 0 || pieces[i].cost === cheapest);
    const parts = starts.map((start, i) => pieces.slice(start, starts[i + 1]));
    if (cheapest !== COST.gap) return element("prml-wrap prml-hang", parts.map(nest));
    // A gap at the end of a line would take room, so the row has its own.
    for (const part of parts) while (part.length > 1 && spaceOf(part.at(-1).node) !== null) part.pop();
    return element("prml-wrap prml-gaps", parts.map(nest));
  }

  const flow = (nodes) => nest(withCosts(piecesOf(nodes)));

  // The rows of an alignment or of a numbered equation. A matrix is a table too, but has to stay one.
  function rowsOf(nodes) {
    const [table, ...rest] = piecesOf(nodes).map((piece) => piece.node);
    if (!table?.matches("mjx-mtable") || !rest.every((node) => isOneOf(",.;", node))) return null;
    const rows = [...table.querySelector("mjx-itable").children];
    const isAlignment = rows.every((row) => row.children.length === 1 || row.firstChild.style.textAlign === "right");
    if (!isAlignment) return null;
    rows.at(-1).lastChild.append(...rest);
    const labels = [...table.querySelectorAll(":scope > mjx-labels mjx-mtext")];
    return rows.map((row) => ({ cells: [...row.children], label: row.matches("mjx-mlabeledtr") && labels.shift() }));
  }

  function lines(nodes) {
    const rows = rowsOf(nodes);
    if (!rows) return flow(nodes);
    const made = rows.map(({ cells, label }) => {
      const pairs = cells.filter((_, i) => i % 2 === 0).map((left, i) => [...left.children, ...(cells[2 * i + 1]?.children ?? [])]);
      const continues = cells.length > 1 && cells[0].children.length === 1; // only its strut
      const parts = [...pairs.map(lines), ...(label ? [element("prml-run prml-number", [label])] : [])];
      return element(`prml-wrap prml-gaps${continues ? " prml-continues" : ""}`, parts);
    });
    return element("prml-lines", made);
  }

  // Let the contents of `holder`, a whole formula or one half of a fraction, wrap within `width` ems.
  return (holder, width) => {
    const wrapping = element("prml-breakable", [lines([...holder.children].filter((node) => !node.matches("mjx-nstrut, mjx-dstrut")))]);
    wrapping.style.maxWidth = `${width}em`;
    holder.replaceChildren(...holder.querySelectorAll(":scope > :is(mjx-nstrut, mjx-dstrut)"), wrapping);
    return wrapping;
  };
})();
