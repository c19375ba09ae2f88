// The page: the lobby, the table or the review. Its address has #table=ID, #table=ID&review or #from=POSITION.

const opponentButtons = [...document.querySelectorAll("[data-opponent]")];
const startsAtOnce = "startsAtOnce" in byId("lobby").dataset;
let session = null;

const addressFields = () => new URLSearchParams(location.hash.slice(1));

function showOnly(id) {
  for (const part of ["lobby", "table", "review"]) byId(part).hidden = part !== id;
  scrollTo(0, 0);
}

// Does something that the server may refuse. Then the person is told why, and can start again.
async function attempt(work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notify(error.message);
    if (error.status === 410) history.replaceState(null, "", location.pathname);
    // After a game, its review is worth keeping.
    if (byId("review").hidden) await showLobby();
    else scrollTo(0, 0);
  }
}

async function showLobby() {
  session?.stop();
  const fields = addressFields();
  showOnly("lobby");
  byId("from-position").hidden = !fields.has("from");
  opponentButtons.find((button) => button.querySelector("bdi").textContent === fields.get("against"))?.focus();
  const links = (await gamesInPlay()).map(({ id, names, seat }) => {
    const link = element("a", "", "Go on against ", element("bdi", "", names[1 - seat]));
    return Object.assign(link, { href: `#table=${id}` });
  });
  byId("resume").replaceChildren(...links);
  byId("resume").hidden = !links.length;
}

// The states of the person's unfinished games, newest first. Each counts towards a cap, so each must be in reach.
async function gamesInPlay() {
  const states = [];
  const ofAccount = byId("lobby").dataset.tables.match(/\S+/g) ?? [];
  for (const id of new Set([...ofAccount, ...rememberedTables().reverse()])) {
    const answer = await tryRequest("GET", `/${id}`);
    if (!answer) break;
    if (answer.reply.ok && answer.json.prompt.kind !== "over") states.push(answer.json);
    else forgetTable(id);
  }
  return states;
}

async function openTable(opening) {
  if (document.body.ariaBusy) return; // a second tap must not open a second table
  notify("");
  document.body.ariaBusy = true;
  const state = await request("POST", "", opening).finally(() => (document.body.ariaBusy = null));
  // The address that started the game is replaced, or Back would start another.
  const fields = addressFields();
  const startsGame = fields.has("from") || (startsAtOnce && !fields.has("table"));
  const writeAddress = startsGame ? "replaceState" : "pushState";
  history[writeAddress](null, "", `#table=${state.id}`);
  await playAt(state);
}

async function playAt(firstState) {
  session?.stop();
  session = new TableSession(firstState);
  rememberTable(firstState.id);
  loadSettings();
  showOnly("table");
  const state = await session.play();
  if (!state) return;
  forgetTable(state.id);
  if (!state.prompt.forfeited) remember("has played", true);
  byId("controls").className = state.prompt.won ? "over won" : "over";
  addButton("Review the game", () => attempt(() => openReview(state)), "main").focus({ preventScroll: true });
  addButton("Another game", () => playAgain()); // not "New game", whose key would be that of "Next hand"
}

async function openReview(state) {
  await showReview(state);
  if (!addressFields().has("review")) history.pushState(null, "", `#table=${state.id}&review`);
}

async function showReview(state) {
  await fillReview(state, await request("GET", `/${state.id}/review`));
  showOnly("review");
  document.querySelector("#review h2").focus();
}

function playAgain(opening = {}) {
  attempt(() => openTable({ opponent: session.opponent, ...opening }));
}

async function leaveForLobby() {
  history.replaceState(null, "", location.pathname);
  await showLobby();
}

async function returnToTable(id, wantsReview) {
  const state = await request("GET", `/${encodeURIComponent(id)}`);
  await playAt(state);
  if (wantsReview && state.prompt.kind === "over") await showReview(state);
}

// Goes on with the newest unfinished game, or else starts one. A position always starts one.
async function startAtOnce(position) {
  const [unfinished] = position ? [] : await gamesInPlay();
  if (!unfinished) return openTable({ opponent: opponentButtons[0].dataset.opponent, position });
  history.replaceState(null, "", `#table=${unfinished.id}`);
  await playAt(unfinished);
}

function followAddress() {
  const fields = addressFields();
  notify("");
  attempt(async () => {
    if (fields.has("table")) await returnToTable(fields.get("table"), fields.has("review"));
    else if (startsAtOnce) await startAtOnce(fields.get("from"));
    else await showLobby();
  });
}

for (const button of opponentButtons) {
  button.onclick = () => attempt(() => openTable({ opponent: button.dataset.opponent, position: addressFields().get("from") }));
}
byId("leave").onclick = () => {
  if (!confirm("Leave this game? It cannot be taken up again.")) return;
  attempt(() => request("DELETE", `/${session.id}`).then(leaveForLobby));
};
byId("new-game").onclick = () => playAgain();
byId("other-seat").onclick = () => playAgain({ other_seat_of: session.id });
byId("other-bot")?.addEventListener("click", leaveForLobby);
viewer.addEventListener("playon", (event) => {
  event.preventDefault();
  playAgain({ position: event.detail.position });
});
addEventListener("hashchange", followAddress);
followAddress();
