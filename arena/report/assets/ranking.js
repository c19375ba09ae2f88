// Sorting the ranking, opening its rows on a phone, and searching it.

const nameIn = (node) => node.querySelector("bdi").textContent;

function compareCells(one, other) {
  if ("value" in one.dataset) return one.dataset.value - other.dataset.value;
  return nameIn(one).localeCompare(nameIn(other), undefined, { numeric: true });
}

on("click", ".ranking th button", (button) => {
  const heading = button.parentElement;
  const table = heading.closest("table");
  const reversed = { ascending: "descending", descending: "ascending" };
  const order = reversed[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
  table.querySelector("[aria-sort]").removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  const sign = order === "ascending" ? 1 : -1;
  const column = heading.cellIndex;
  const rows = [...table.tBodies[0].rows];
  rows.sort((one, other) => sign * compareCells(one.cells[column], other.cells[column]));
  table.tBodies[0].append(...rows);
});

on("click", ".ranking tbody tr", (row, event) => {
  if (event.target.closest("a")) return;
  row.querySelector(".toggle button").setAttribute("aria-expanded", row.classList.toggle("open"));
});

// How people type the letters and marks that Unicode does not split into a plain one and an accent.
const TYPED_AS = {
  ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ŧ: "t", ı: "i", ə: "e", ŋ: "n", ς: "σ",
  ß: "ss", æ: "ae", œ: "oe", þ: "th",
  "’": "'", "‘": "'", "ʼ": "'", "ʻ": "'", "`": "'", "“": '"', "”": '"', "‐": "-", "–": "-", "—": "-",
};

function plainly(text) {
  const withoutAccents = text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
  return withoutAccents.replace(/./gu, (letter) => TYPED_AS[letter] ?? letter);
}

on("input", ".search", (box) => {
  const section = box.closest("section");
  const words = plainly(box.value).split(/\s+/);
  const entrants = [...section.querySelectorAll("[data-find]")];
  for (const entrant of entrants) {
    const name = plainly(nameIn(entrant));
    entrant.hidden = !words.every((word) => name.includes(word));
  }
  section.querySelector(".unfound").hidden = entrants.some((entrant) => !entrant.hidden);
});
