// The book's few departures from its theme's behaviour.
{
  const article = document.querySelector("main");

  // The links of the two sidebars stand between a keyboard and the first figure.
  const firstPlayer = article.querySelector(".coursekit-player [data-do=play]");
  if (firstPlayer) {
    firstPlayer.id = "first-player";
    document.getElementById("pst-skip-link").insertAdjacentHTML("afterend",
      '<div class="skip-link d-print-none"><a href="#first-player">Skip to the first player</a></div>');
  }

  // On a phone, a drawer would go on covering the section that was chosen in it.
  document.addEventListener("click", (event) => event.target.closest("dialog a")?.closest("dialog").close());

  // Whatever scrolls sideways says so.
  const hint = (box) => {
    const hidden = box.scrollWidth - box.clientWidth;
    box.classList.toggle("ck-wide", hidden > 4);
    box.classList.toggle("ck-more", hidden - box.scrollLeft > 4);
  };
  const sizes = new ResizeObserver((entries) => {
    requestAnimationFrame(() => entries.forEach((entry) => hint(entry.target)));
  });
  const scrollers = ".pst-scrollable-table-container, .text_html:has(table), pre, .ck-stage, span.math, div.math mjx-container";
  article.addEventListener("scroll", (event) => hint(event.target), true);

  // A search result names the words that it found, and the page marks them in that section.
  function mark(section, words) {
    const walker = document.createTreeWalker(section, NodeFilter.SHOW_TEXT), ranges = [];
    while (walker.nextNode()) {
      const text = walker.currentNode;
      if (text.parentElement.closest(".cell, mjx-container")) continue;
      for (const { 0: word, index } of text.data.matchAll(/[\p{L}\p{N}_]+/gu)) {
        if (words.includes(word.toLowerCase())) ranges.push([text, index, word.length]);
      }
    }
    for (const [text, index, length] of ranges.reverse()) {
      const word = text.splitText(index), marked = document.createElement("mark");
      word.splitText(length);
      word.replaceWith(marked);
      marked.append(word);
    }
  }

  function target() {
    const found = article.querySelector(":target");
    found?.closest(".ck-further")?.querySelector("details").setAttribute("open", "");
    return found?.closest("section, dl");
  }
  addEventListener("hashchange", target);

  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    article.querySelectorAll(scrollers).forEach((box) => sizes.observe(box));
    const section = target(), words = new URLSearchParams(location.search).getAll("mark");
    if (!section || !words.length) return;
    mark(section, words);
    const first = section.querySelector("strong mark") ?? section.querySelector("mark");
    first?.closest("details")?.setAttribute("open", "");
    section.scrollIntoView({ behavior: "instant" });
    if (first?.getBoundingClientRect().bottom > innerHeight) first.scrollIntoView({ block: "center", behavior: "instant" });
  });

  // Paper is white, and nothing on it can be unfolded.
  addEventListener("beforeprint", () => {
    const page = document.documentElement, theme = page.dataset.theme;
    const folded = article.querySelectorAll(".ck-further > details:not([open])");
    page.dataset.theme = "light";
    folded.forEach((details) => { details.open = true; });
    addEventListener("afterprint", () => {
      page.dataset.theme = theme;
      folded.forEach((details) => { details.open = false; });
    }, { once: true });
  });
}
