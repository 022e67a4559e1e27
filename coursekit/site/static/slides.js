// Starts a deck: fits each slide to the screen, and lets a remote control drive players and quizzes.
{
  const WIDTH = 1280, SMALLEST_TEXT = 0.3;
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  // A slide takes the screen's shape, from 16:9 to 4:3.
  const height = () => Math.round(WIDTH * Math.max(9 / 16, Math.min(3 / 4, innerHeight / innerWidth)));

  // Makes an element's text smaller until its content fits.
  function shrink(box, fits) {
    for (let scale = 1; scale > SMALLEST_TEXT; scale *= 0.96) {
      box.style.setProperty("--ck-scale", scale);
      if (fits()) break;
    }
  }

  // A wide listing or equation shrinks alone. If the slide is then too tall, all of it shrinks.
  function fit(slide) {
    const body = slide.querySelector(".ck-body");
    if (!body) return;
    const narrow = (box) => box.scrollWidth <= box.clientWidth + 1;
    shrink(body, () => {
      for (const box of all("pre, div.math", body)) shrink(box, () => narrow(box));
      return narrow(body) && body.scrollHeight <= body.clientHeight + 1;
    });
  }

  // Each stop of a player is an empty fragment, and so is the answer to a question.
  const stopOf = (fragment) => fragment?.dataset.stop.split(" ").map(Number) ?? [0, 0];
  let following = false;

  function followFragments() {
    const slide = Reveal.getCurrentSlide(), player = slide.querySelector("coursekit-player");
    if (player && !following) {
      const [run, frame] = stopOf(all("[data-stop].visible", slide).at(-1));
      if (player.run !== player.runs[run]) player.choose(run);
      player.pause();
      player.show(frame);
    }
    const answer = slide.querySelector(".ck-right input");
    if (answer) answer.checked = slide.querySelector(".fragment.visible") !== null;
    fit(slide);
  }

  // After the player's own controls were used, the remote control goes on from there.
  function followPlayer() {
    const slide = Reveal.getCurrentSlide(), player = slide.querySelector("coursekit-player");
    if (!player) return;
    const now = player.runs.indexOf(player.run);
    const passed = all("[data-stop]", slide).map(stopOf)
      .filter(([run, frame]) => run < now || (run === now && frame <= player.index));
    following = true;
    Reveal.navigateFragment(passed.length - 1);
    following = false;
  }

  function onKey(event) {
    // A control that has the focus would keep the remote control's keys for itself.
    if (event.key.startsWith("Page")) document.activeElement.blur();
    followPlayer();
  }

  function nextSlide(by) {
    Reveal.slide(Math.max(0, Reveal.getIndices().h + by), 0, -1);
  }

  function prepareForPaper() {
    document.body.classList.add("ck-paper");
    for (const player of all("coursekit-player")) {
      player.choose(0);
      player.show(player.stillIndex);
    }
    for (const answer of all(".coursekit-quiz:has(+ .fragment) .ck-right input")) answer.checked = true;
    all(".slides > section").forEach(fit);
  }

  addEventListener("load", async () => {
    await MathJax.startup.promise;
    await document.fonts.ready;
    for (const equation of all(".ck-rows")) {
      // Sphinx wraps the equation's table in another, of one row.
      const table = all("mjx-itable", equation).find((each) => each.children.length > 1);
      [...table?.children ?? []].slice(1).forEach((row) => row.classList.add("fragment"));
    }
    // The browser's own Print command makes the PDF, so reveal.js's view for that is not needed.
    if (location.search.includes("print-pdf")) history.replaceState(null, "", `?${location.hash}`);
    await Reveal.initialize({
      width: WIDTH, height: height(), margin: 0, maxScale: 5, center: false, display: "flex",
      hash: true, slideNumber: "c/t", transition: "none", navigationMode: "linear", controls: false,
      scrollActivationWidth: null, plugins: [RevealNotes],
      keyboard: { 78: () => nextSlide(1), 80: () => nextSlide(-1) }, // N and P skip the steps
    });
    for (const name of ["slidechanged", "fragmentshown", "fragmenthidden"]) Reveal.on(name, followFragments);
    document.fonts.addEventListener("loadingdone", () => fit(Reveal.getCurrentSlide()));
    document.addEventListener("change", () => fit(Reveal.getCurrentSlide()));
    addEventListener("keydown", onKey, true);
    addEventListener("click", (event) => event.detail && !event.target.closest("select") && document.activeElement.blur());
    addEventListener("resize", () => {
      Reveal.configure({ height: height() });
      fit(Reveal.getCurrentSlide());
    });
    addEventListener("beforeprint", prepareForPaper);
    addEventListener("afterprint", () => {
      document.body.classList.remove("ck-paper");
      followFragments();
    });
    followFragments();
    document.body.classList.add("ck-ready");
  });
}
