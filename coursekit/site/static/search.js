// Finds the section that teaches a term. Sphinx supplies `Stemmer` and `stopwords`.
{
  const WORD = /[\p{L}\p{N}_]+/gu, MOST_RESULTS = 40, EXCERPT = { before: 70, after: 170 };
  const WEIGHTS = { chapters: 1, api: 0.25, other: 0.5 };
  const stemmer = new Stemmer(), stems = new Map();

  // British and American spellings, and accented letters, share a stem.
  function stem(word) {
    if (!stems.has(word)) {
      const american = word.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "")
        .replace(/(?<=...[iy])s(?=(e[drs]?|ers|ing|ations?)$)/, "z")
        .replace(/(?<=...)our/, "or").replace(/tre(?=s?$)/, "ter").replace(/tred$/, "tered");
      stems.set(word, stemmer.stemWord(american));
    }
    return stems.get(word);
  }

  const wordsOf = (text) => [...text.matchAll(WORD)]
    .filter(([word]) => !stopwords.includes(word.toLowerCase()))
    .map(({ 0: word, index }) => ({ word, index, stem: stem(word) }));

  function search(query) {
    const passages = PASSAGES.map((passage) => ({
      ...passage, words: wordsOf(passage.text), heading: wordsOf(passage.title), chapter: wordsOf(passage.page),
    }));
    // A word that the book does not have is taken as the start of one.
    const known = new Set(stems.values());
    const tests = wordsOf(query).map((typed) => (known.has(typed.stem)
      ? (each) => each?.stem === typed.stem
      : (each) => each?.word.toLowerCase().startsWith(typed.word.toLowerCase())));
    if (!tests.length) return [];
    const asked = (word) => tests.some((test) => test(word));
    const phrases = (words) => words.filter((_, at) => tests.every((test, n) => test(words[at + n])));
    const share = (words) => (phrases(words).length ? tests.length / words.length : 0);

    let defined = false;
    return passages
      .filter(({ words, heading }) => tests.every((test) => words.some(test) || heading.some(test)))
      .map((passage) => {
        // The book sets a term in bold where it defines it, and it teaches it at the first such place.
        const bold = Math.max(0, ...passage.terms.map((term) => share(wordsOf(term))));
        const defines = bold >= 0.5 && passage.kind === "chapters" && !defined;
        defined ||= defines;
        const hits = passage.words.filter(asked);
        const whole = phrases(passage.words);
        const score = 8 * defines + 4 * bold + 8 * share(passage.heading) + 4 * share(passage.chapter)
          + Math.log1p(whole.length) + 0.1 * Math.log1p(hits.length);
        const weight = WEIGHTS[passage.kind] ?? WEIGHTS.other;
        return { ...passage, asked, hits, first: whole[0] ?? hits[0], score: weight * score };
      })
      .sort((a, b) => b.score - a.score);
  }

  const element = (name, ...children) => {
    const made = document.createElement(name);
    made.append(...children);
    return made;
  };

  function excerpt({ text, hits, first }) {
    const middle = first?.index ?? 0;
    const end = `${text} `.indexOf(" ", Math.min(middle + EXCERPT.after, text.length));
    let at = middle > EXCERPT.before ? text.lastIndexOf(" ", middle - EXCERPT.before) + 1 : 0;
    const paragraph = element("p", at ? "… " : "");
    for (const { word, index } of hits.filter((hit) => hit.index >= at && hit.index < end)) {
      paragraph.append(text.slice(at, index), element("mark", word));
      at = index + word.length;
    }
    paragraph.append(text.slice(at, end), end < text.length ? " …" : "");
    return paragraph;
  }

  function item(result) {
    const link = element("a", result.title === result.page ? result.page : `${result.page} › ${result.title}`);
    const marked = new Set([...result.hits, ...result.heading.filter(result.asked)].map((hit) => hit.word.toLowerCase()));
    link.href = result.url.replace("#", `?${new URLSearchParams([...marked].map((word) => ["mark", word]))}#`);
    return element("li", link, excerpt(result));
  }

  const query = new URLSearchParams(location.search).get("q") ?? "";
  const field = document.querySelector(".bd-search-container input[name=q]");
  field.value = query;
  field.focus();
  if (query.trim()) {
    const results = search(query);
    const shown = results.length > MOST_RESULTS ? ` Here are the first ${MOST_RESULTS}.` : "";
    document.querySelector("#search-results p").textContent = results.length
      ? `Found in ${results.length} ${results.length > 1 ? "sections" : "section"}.${shown}`
      : "Nothing was found. Try fewer words, or other ones.";
    document.querySelector("#search-results ol").append(...results.slice(0, MOST_RESULTS).map(item));
  }
}
