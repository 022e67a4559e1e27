// Flips through frames that matplotlib drew. A notebook carries one copy of this with each player.
if (!customElements.get("coursekit-player")) {
  const MOVES = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };
  // What presenters' remote controls send. On a page, these keys scroll.
  const REMOTE = { PageUp: -1, PageDown: 1, ArrowUp: -1, ArrowDown: 1, " ": 1 };

  customElements.define("coursekit-player", class extends HTMLElement {
    connectedCallback() {
      if (this.runs) return;
      const find = (selector) => this.querySelector(selector);
      this.runs = JSON.parse(find("script").textContent);
      this.scrubber = find("input[type=range]");
      this.caption = find(".ck-caption");
      this.playButton = find("[data-do=play]");
      this.stage = find(".ck-stage");
      this.tabIndex = -1; // a click on the picture then gives the player the keys
      find(".ck-controls").hidden = false;
      find("[data-do=fill]").hidden = !document.fullscreenEnabled;
      this.choose(0);

      this.scrubber.addEventListener("input", () => this.goTo(this.scrubber.valueAsNumber));
      this.addEventListener("click", (event) => this.press(event.target.closest("button")));
      this.addEventListener("keydown", (event) => this.key(event));
      this.addEventListener("fullscreenchange", () => this.fit());
      // Paper gets the frame that the reader chose. If they chose none, it gets the still.
      addEventListener("beforeprint", () => (this.moved ? this.pause() : this.show(this.stillIndex)));
      addEventListener("afterprint", () => this.moved || this.show(0));
    }

    disconnectedCallback() { this.pause(); }

    get last() { return this.run.frames.length - 1; }

    get stillIndex() { return this.run.still < 0 ? this.last + 1 + this.run.still : this.run.still; }

    get fillsScreen() { return document.fullscreenElement === this; }

    press(button) {
      if (!button) return;
      if (button.dataset.run) return this.switchTo(Number(button.dataset.run));
      ({
        play: () => (this.timer ? this.pause() : this.play()),
        back: () => this.goTo(this.index - 1),
        next: () => this.goTo(this.index + 1),
        fill: () => (this.fillsScreen ? document.exitFullscreen() : this.requestFullscreen()),
      })[button.dataset.do]();
    }

    fit() {
      this.classList.toggle("ck-fit", this.fillsScreen);
      (this.fillsScreen ? this : this.querySelector("[data-do=fill]")).focus();
    }

    key(event) {
      const move = MOVES[event.key] ?? (this.fillsScreen && REMOTE[event.key]);
      if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      event.stopPropagation(); // a deck of slides would move too
      if (event.key === " ") this.focus(); // or its release would press the last button again
      this.goTo(this.index + move);
    }

    // A run opens where the reader left it. A new one opens at its start, and keeps its ending.
    choose(number) {
      this.run = this.runs[number];
      this.stage.innerHTML = this.run.panels;
      this.layers = this.stage.querySelectorAll(".ck-moving");
      this.scrubber.max = this.last;
      this.querySelectorAll("[data-run]").forEach((button, n) => {
        button.setAttribute("aria-pressed", n === number);
      });
      this.show(this.run.leftAt ?? 0);
    }

    switchTo(number) {
      this.choose(number);
      this.goTo(this.index);
    }

    show(index) {
      this.index = this.run.leftAt = Math.max(0, Math.min(this.last, index));
      const [layers, caption] = this.run.frames[this.index];
      layers.forEach((svg, panel) => { this.layers[panel].innerHTML = svg; });
      this.caption.textContent = caption;
      this.scrubber.value = this.index;
      this.scrubber.setAttribute("aria-valuetext", `${this.index + 1} of ${this.last + 1}`);
    }

    goTo(index) {
      this.moved = true;
      this.pause();
      this.show(index);
    }

    play() {
      this.goTo(this.index === this.last ? 0 : this.index + 1);
      this.playButton.textContent = "Pause";
      this.caption.setAttribute("aria-live", "off"); // a screen reader could not keep up
      const delay = Math.max(150, Math.min(1400, 14000 / this.last));
      this.timer = setInterval(() => {
        this.show(this.index + 1);
        if (this.index === this.last) this.pause();
      }, delay);
    }

    pause() {
      this.timer = clearInterval(this.timer);
      this.playButton.textContent = "Play";
      this.caption.setAttribute("aria-live", "polite");
    }
  });
}
