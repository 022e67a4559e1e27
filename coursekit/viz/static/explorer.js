// Moves an explorer through the grid of settings that the build drew.
{
  const folder = new URL("grids/", document.currentScript.src);

  async function loadGrid(name) {
    const script = document.createElement("script");
    script.src = new URL(`${name}.js`, folder);
    await new Promise((onload, onerror) => {
      document.head.append(Object.assign(script, { onload, onerror }));
    }).finally(() => script.remove());
    const bytes = Uint8Array.from(atob(script.dataset.gzip), (letter) => letter.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  }

  customElements.define("coursekit-explorer", class extends HTMLElement {
    connectedCallback() {
      if (this.controls) return;
      this.controls = [...this.querySelectorAll("input, select")];
      for (const control of this.controls) control.disabled = false;
      this.showValues();
      this.addEventListener("input", () => this.update());
      // Fetch the pictures as the reader comes near. If that fails, the first move tries again.
      new IntersectionObserver((entries) => {
        if (entries.some((entry) => entry.isIntersecting)) this.load().catch(() => {});
      }, { rootMargin: "300px" }).observe(this);
    }

    load() {
      return this.grid ??= loadGrid(this.dataset.grid).catch((error) => {
        this.grid = null;
        throw error;
      });
    }

    showValues() {
      for (const slider of this.querySelectorAll("input")) {
        const text = slider.dataset.values.split(" ")[slider.value];
        slider.nextElementSibling.textContent = text;
        slider.setAttribute("aria-valuetext", text);
      }
    }

    // The settings are listed with the last control changing fastest.
    get position() {
      return this.controls.reduce((position, control) => (control.options
        ? position * control.length + control.selectedIndex
        : position * (Number(control.max) + 1) + control.valueAsNumber), 0);
    }

    async update() {
      const panels = this.querySelector(".ck-panels"), caption = this.querySelector(".ck-caption");
      this.showValues();
      panels.setAttribute("aria-busy", true);
      const grid = await this.load().catch(() => null);
      if (!grid) {
        caption.textContent = "The pictures could not be loaded. Move a control to try again.";
        return;
      }
      const setting = grid.settings[this.position];
      panels.innerHTML = setting.panels.map((pieces) => (
        `<svg viewBox="0 0 ${setting.size.join(" ")}" aria-hidden="true">`
        + `${pieces.map((number) => `<g>${grid.pieces[number]}</g>`).join("")}</svg>`
      )).join("");
      panels.setAttribute("aria-label", setting.alt);
      panels.removeAttribute("aria-busy");
      caption.textContent = setting.caption;
    }
  });
}
