// Answers a query from the index that derived/search.py writes. Stemmer and stopwords are Sphinx's.
/* global Stemmer, stopwords */
window.bookSearch = (() => {
  const NUMBER = /(?<![\w.])(?:\d+|[a-e])\.\d+(?!\d)/gi;
  const WORD = /(?:\d+|\b[a-e])\.\d+|[\p{L}\p{N}]+/giu;
  const ASKS_FOR_EXERCISE = /\b(?:exercises?|exs?|problems?)\b/gi;
  const ASKS_FOR_EQUATION = /\b(?:equations?|eqn?s?|formula)\b|\(/gi;
  const stemmer = new Stemmer();
  const stems = new Map();

  function stem(word) {
    if (!stems.has(word)) {
      const plain = word.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
      stems.set(word, stemmer.stemWord(plain.replace(/iz(e|ing|ation)/, "is$1"))); // the book's spelling is British
    }
    return stems.get(word);
  }

  const wordsOf = (text) => text.replace(/['’]s\b/g, "").match(WORD) ?? [];

  // A query's words, less those that say nothing.
  function termsOf(query) {
    const words = wordsOf(query);
    const telling = words.filter((word) => !stopwords.includes(word.toLowerCase()));
    return [...new Set((telling.length ? telling : words).map(stem))];
  }

  // "logist" finds "logistic", but "em" does not find "empty", nor "14.1" "14.16".
  const matches = (word, term) => stem(word) === term || (/^\p{L}{4,}$/u.test(term) && stem(word).startsWith(term));

  function termsIn(text, terms) {
    const words = wordsOf(text);
    return terms.filter((term) => words.some((word) => matches(word, term))).length;
  }

  // The sentence with most of the terms. Among equals, the first that is more than a few words.
  function excerpt(sentences, terms) {
    const worth = (sentence) => termsIn(sentence, terms) + (sentence.length > 40 ? 0.5 : 0);
    return sentences.reduce((best, sentence) => (worth(sentence) > worth(best) ? sentence : best), sentences[0] ?? "");
  }

  function score({ name, within, sentences }, terms) {
    const share = (text) => termsIn(text, terms) / terms.length;
    if (share([name, within, ...sentences].join(" ")) < 1) return 0;
    const fullSentences = sentences.filter((sentence) => share(sentence) === 1).length;
    const isWholeName = share(name) === 1 && termsOf(name).length === terms.length;
    const isTitle = !within;
    return 1 + share(name) * (isTitle ? 8 : 4) + 2 * isWholeName + share(within) + Math.log2(1 + fullSentences);
  }

  // An exercise and an equation can have the same number. Brackets or a word say which is meant.
  function byNumber(query, index) {
    const numbers = query.toUpperCase().match(NUMBER) ?? [];
    const wanted = (entry) => numbers.includes(entry.number);
    const [exercises, equations] = [index.exercises.filter(wanted), index.equations.filter(wanted)];
    if (query.match(ASKS_FOR_EXERCISE)) return exercises;
    return query.match(ASKS_FOR_EQUATION) ? [...equations, ...exercises] : [...exercises, ...equations];
  }

  function search(query, index) {
    const numbered = byNumber(query, index);
    const words = query.match(NUMBER) ? query.replace(ASKS_FOR_EXERCISE, " ").replace(ASKS_FOR_EQUATION, " ") : query;
    const terms = termsOf(words);
    const passages = (terms.length ? index.passages : [])
      .filter((passage) => !numbered.some((entry) => entry.url === passage.url))
      .map((passage) => ({ ...passage, score: score(passage, terms) }))
      .filter((passage) => passage.score > 0)
      .sort((a, b) => b.score - a.score)
      .map(({ name, within, url, sentences }) => ({
        title: within ? `${within} › ${name}` : name,
        url,
        text: excerpt(sentences, terms),
      }));
    return { results: [...numbered, ...passages], isTerm: (word) => terms.some((term) => matches(word, term)) };
  }

  return { search, WORD };
})();
