// What only the reader's browser knows: the site's address, and whether it has one.
for (const line of document.querySelectorAll("[data-wheel]")) {
  line.textContent = line.textContent.replace("ADDRESS", new URL(line.dataset.wheel, location));
}

if (location.protocol === "file:") {
  for (const link of document.querySelectorAll("a.ck-lite")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      alert("Python cannot start in a page that was opened from a folder. Use the course's website.");
    });
  }
}
