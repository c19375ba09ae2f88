"use strict";
// Sorting, searching and filtering. It listens on the document, so parts may come and go.
{
  const on = (type, selector, handle) =>
    document.addEventListener(type, (event) => {
      const found = event.target.closest?.(selector);
      if (found) handle(found, event);
    });
  const nameIn = (node) => node.querySelector("bdi").textContent;

  on("click", ".ranking th button", (button) => {
    const heading = button.parentElement;
    const table = heading.closest("table");
    const turned = { ascending: "descending", descending: "ascending" };
    const order = turned[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
    table.querySelector("[aria-sort]").removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", order);
    const compare = (a, b) =>
      "value" in a.dataset
        ? a.dataset.value - b.dataset.value
        : nameIn(a).localeCompare(nameIn(b), undefined, { numeric: true });
    const sign = order === "ascending" ? 1 : -1;
    const column = heading.cellIndex;
    const rows = [...table.tBodies[0].rows];
    table.tBodies[0].append(...rows.sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
  });

  on("click", ".ranking tbody tr", (row, event) => {
    if (event.target.closest("a")) return;
    row.querySelector(".toggle button").setAttribute("aria-expanded", row.classList.toggle("open"));
  });

  const loosely = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

  on("input", ".search", (box) => {
    const section = box.closest("section");
    const words = loosely(box.value).split(/\s+/);
    const entrants = [...section.querySelectorAll("[data-find]")];
    for (const entrant of entrants) {
      entrant.hidden = !words.every((word) => loosely(nameIn(entrant)).includes(word));
    }
    section.querySelector(".unfound").hidden = entrants.some((entrant) => !entrant.hidden);
  });

  // The report's list of games, which is filtered and paged in the browser.
  const PAGE = 8;
  const filters = document.querySelector(".filters[data-local]");
  const section = filters?.parentElement;
  let page = 0;

  function fits(row, { bot, opponent, result }) {
    const [winner, loser] = [...row.querySelectorAll("bdi")].map((name) => name.textContent);
    if (result === "forfeited" && !row.querySelector(".tag")) return false;
    const meet = (one, other) => (!bot || bot === one) && (!opponent || opponent === other);
    if (!result) return meet(winner, loser) || meet(loser, winner);
    return result === "won" ? meet(winner, loser) : meet(loser, winner);
  }

  // Returns the games that fit, and turns to the page that has `game`, if any has.
  function listGames(game) {
    const chosen = (menu) => menu.value && menu.selectedOptions[0].textContent;
    const wanted = Object.fromEntries([...filters.elements].map((menu) => [menu.name, chosen(menu)]));
    const rows = [...section.querySelectorAll(".games li")];
    const found = rows.filter((row) => fits(row, wanted));
    const place = found.findIndex((row) => row.dataset.game === game);
    if (place >= 0) page = Math.floor(place / PAGE);
    const shown = found.slice(page * PAGE, (page + 1) * PAGE);
    for (const row of rows) row.hidden = !shown.includes(row);
    section.querySelector(".pager p").textContent = found.length
      ? `${page * PAGE + 1}–${page * PAGE + shown.length} of ${found.length} on this page`
      : "This page holds no such game. The organiser can write a page with more of one bot's games.";
    const [earlier, later] = section.querySelectorAll(".pager button");
    earlier.disabled = page === 0;
    later.disabled = (page + 1) * PAGE >= found.length;
    earlier.hidden = later.hidden = found.length <= PAGE;
    return found.map((row) => row.dataset.game);
  }

  function applyFilters() {
    page = 0;
    const [first] = listGames();
    if (first) section.querySelector("arena-viewer").open(first);
  }

  function followLink() {
    document.querySelector("details:target")?.setAttribute("open", "");
    const link = new URLSearchParams(location.hash.slice(1));
    if (!filters || ![...filters.elements].some((menu) => link.has(menu.name))) return;
    for (const menu of filters.elements) menu.value = link.get(menu.name) ?? "";
    applyFilters();
    section.scrollIntoView();
  }

  on("change", ".filters[data-local]", () => {
    history.replaceState(null, "", `#${new URLSearchParams(new FormData(filters))}`);
    applyFilters();
  });
  on("click", ".pager [data-turn]", (button) => {
    page += Number(button.dataset.turn);
    listGames();
  });
  on("opened", "arena-viewer", (viewer, { detail: game }) => {
    for (const row of document.querySelectorAll(".games li")) {
      row.classList.toggle("current", row.dataset.game === game);
    }
    if (filters) listGames(game);
  });
  // A link to where the address already points must still lead there.
  on("click", "a[href^='#']", (link) => {
    if (link.hash === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  });
  addEventListener("hashchange", followLink);
  addEventListener("DOMContentLoaded", () => {
    if (filters) listGames();
    followLink();
  });
}
