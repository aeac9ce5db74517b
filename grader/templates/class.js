const table = document.getElementById("students");
const headings = [...table.tHead.querySelectorAll("th")];

headings.forEach((heading, column) => {
  heading.addEventListener("click", () => {
    const direction = heading.ariaSort === "ascending" ? -1 : 1;
    headings.forEach((other) => (other.ariaSort = null));
    heading.ariaSort = direction > 0 ? "ascending" : "descending";
    const rows = [...table.tBodies[0].rows].sort((first, second) => {
      const [a, b] = [first.cells[column], second.cells[column]];
      const order = "value" in a.dataset
        ? a.dataset.value - b.dataset.value
        : a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
      return direction * order;
    });
    table.tBodies[0].append(...rows);
  });
});

// Every word of the search must occur, in any order, case and accents.
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const search = document.getElementById("search");
const searchable = [...document.querySelectorAll("[data-search]")];
const filter = () => {
  const words = plain(search.value).split(/[\s,]+/).filter(Boolean);
  for (const element of searchable) {
    const keys = plain(element.dataset.search);
    element.hidden = !words.every((word) => keys.includes(word));
  }
  const rows = [...table.tBodies[0].rows];
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("found").value = words.length ? `${shown} of ${rows.length}` : "";
};
search.addEventListener("input", filter);

// A link to a student opens their work, even if the search had hidden it.
const openTarget = () => {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (target?.localName !== "details") return;
  if (target.hidden) {
    search.value = "";
    filter();
  }
  target.open = true;
  target.scrollIntoView();
};
addEventListener("hashchange", openTarget);
openTarget();
