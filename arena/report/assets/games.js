// The report's list of games, which is filtered and paged in the browser.

const PAGE_SIZE = 8;
const filters = document.querySelector(".filters[data-local]");
const gamesSection = filters?.parentElement;
let pageNumber = 0;
let openGame = null; // its id

const addressFields = () => new URLSearchParams(location.hash.slice(1));

function rowFits(row, { bot, opponent, result }) {
  const [winner, loser] = [...row.querySelectorAll("bdi")].map((name) => name.textContent);
  if (result === "forfeited" && !row.querySelector(".tag")) return false;
  if (result === "lost-both" && !isLostInBothSeats(row, winner)) return false;
  const meet = (one, other) => (!bot || bot === one) && (!opponent || opponent === other);
  if (!result) return meet(winner, loser) || meet(loser, winner);
  return result === "won" ? meet(winner, loser) : meet(loser, winner);
}

// The two games of a pair are neighbours in the list, and their ids differ in the last letter.
function isLostInBothSeats(row, winner) {
  const pair = row.dataset.game.slice(0, -1);
  const neighbours = [row.previousElementSibling, row.nextElementSibling];
  return neighbours.some((other) => other?.dataset.game.slice(0, -1) === pair && nameIn(other) === winner);
}

// Returns the ids of the games that fit, and turns to the page that has `game`, if any has.
function listGames(game) {
  const nameChosen = (menu) => menu.value && menu.selectedOptions[0].textContent;
  const { bot, opponent, result } = filters.elements;
  const wanted = { bot: nameChosen(bot), opponent: nameChosen(opponent), result: result.value };
  const rows = [...gamesSection.querySelectorAll(".games li")];
  const found = rows.filter((row) => rowFits(row, wanted));
  const place = found.findIndex((row) => row.dataset.game === game);
  if (place >= 0) pageNumber = Math.floor(place / PAGE_SIZE);
  const start = pageNumber * PAGE_SIZE;
  const shown = found.slice(start, start + PAGE_SIZE);
  for (const row of rows) row.hidden = !shown.includes(row);
  drawPager(start, shown.length, found.length);
  return found.map((row) => row.dataset.game);
}

function drawPager(start, shown, found) {
  gamesSection.querySelector(".pager p").textContent = found
    ? `${start + 1}–${start + shown} of ${found} on this page`
    : "This page holds no such game. The organiser can write a page with more of one bot's games.";
  const [earlier, later] = gamesSection.querySelectorAll(".pager button");
  earlier.disabled = start === 0;
  later.disabled = start + shown >= found;
  for (const button of [earlier, later]) button.hidden = found <= PAGE_SIZE;
}

function addFiltersTo(fields) {
  for (const menu of filters.elements) {
    if (menu.value) fields.set(menu.name, menu.value);
    else fields.delete(menu.name);
  }
}

// The filters go beside what the viewer has put into the address.
function addFiltersToAddress() {
  const fields = addressFields().has("game") ? addressFields() : new URLSearchParams();
  addFiltersTo(fields);
  history.replaceState(null, "", `#${fields}`);
}

// The open game stays open if it fits.
function applyFilters() {
  pageNumber = 0;
  const found = listGames(openGame);
  if (found.length && !found.includes(openGame)) gamesSection.querySelector("arena-viewer").open(found[0]);
}

// Says whether the address has any.
function takeFiltersFromAddress() {
  const fields = addressFields();
  if (!filters || ![...filters.elements].some((menu) => fields.has(menu.name))) return false;
  for (const menu of filters.elements) menu.value = fields.get(menu.name) ?? "";
  return true;
}

function followLink() {
  document.querySelector("details:target")?.setAttribute("open", "");
  if (!takeFiltersFromAddress()) return;
  const fields = addressFields();
  if (fields.has("game")) {
    pageNumber = 0;
    listGames(fields.get("game"));
  } else {
    applyFilters();
    gamesSection.scrollIntoView();
  }
}

on("change", ".filters[data-local]", () => {
  addFiltersToAddress();
  applyFilters();
});
on("click", ".pager [data-turn]", (button) => {
  pageNumber += Number(button.dataset.turn);
  listGames();
});
on("opened", "arena-viewer", (viewer, event) => {
  openGame = event.detail;
  for (const row of document.querySelectorAll(".games li")) {
    row.classList.toggle("current", row.dataset.game === openGame);
  }
  if (filters) listGames(openGame);
});
on("addressing", "arena-viewer", (viewer, event) => filters && addFiltersTo(event.detail));
// A link to where the address already points must still lead there.
on("click", "a[href^='#']", (link) => {
  if (link.hash === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
});
addEventListener("hashchange", followLink);
addEventListener("DOMContentLoaded", () => {
  if (filters) listGames();
  followLink();
});
takeFiltersFromAddress(); // before the viewer can write to it
