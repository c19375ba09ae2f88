// Draws states that the engine computed. It knows no rules, and writes only text nodes.
const $ = (id) => document.getElementById(id);
const { games, first } = JSON.parse($("games").textContent);
const SUITS = { C: "♣", D: "♦", H: "♥", S: "♠" };
let game;
let at = 0;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

// U+FE0E asks for the plain suit and not its emoji.
const face = (card, between) => card[0].replace("T", "10") + between + SUITS[card[1]] + "\ufe0e";
const colour = (card) => ("DH".includes(card[1]) ? "red" : "");
const eyes = () => ($("eyes").value === "both" ? null : Number($("eyes").value));
const told = (frame) => (eyes() === null ? frame.told[0] : (frame.told[eyes() + 1] ?? frame.told[0]));

function card(name, frame, extra = "") {
  const trump = name[1] === frame.turned[1] ? "trump" : "";
  return element("span", `card ${colour(name)} ${trump} ${extra}`, face(name, "\n"));
}

function words(sentence) {
  return sentence.split(/(\{[01]\}|\[..\])/).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part[0] === "{") return game.bots[part[1]];
    return element("b", colour(part.slice(1)), face(part.slice(1), ""));
  });
}

function drawTable(frame) {
  for (const seat of [0, 1]) {
    const held = frame.held[seat].split(" ").filter(Boolean);
    const open = eyes() === null || eyes() === seat;
    const faces = held.map((name) => (open ? card(name, frame) : element("span", "card back")));
    $(`seat-${seat}`).querySelector(".cards").replaceChildren(...faces);
    $(`seat-${seat}`).querySelector(".who").replaceChildren(
      element("b", "", game.bots[seat]),
      ` · ${frame.dealer === seat ? "dealer" : "elder"} · tricks ${frame.tricks[seat]} · score `,
      element("b", "score", frame.score[seat]),
    );
  }
  $("turned").replaceChildren(card(frame.turned, frame));
  $("stock").textContent = `trumps · stock ${frame.stock}`;
  const table = Object.entries(frame.table ?? {});
  $("trick").replaceChildren(...table.map(([seat, name]) => card(name, frame, `from-${seat}`)));
}

function draw() {
  const frame = game.frames[at];
  const last = Math.max(game.frames.length - 1, 0);
  const lines = [];
  document.querySelector(".felt").hidden = !frame;
  if (frame) {
    drawTable(frame);
    if (told(frame)) lines.push(element("p", "", ...words(`${told(frame)}.`)));
    lines.push(...frame.points.map((why) => element("p", "point", ...words(`${why}.`))));
    if (frame.step && frame.step === game.differs) {
      lines.push(element("p", "fork", "This is the first step where the mirrored game differs."));
    }
  }
  if (at === last) {
    if (game.fault) lines.push(element("p", "", game.fault));
    lines.push(element("p", "point", ...words(`${game.ending}.`)));
  }
  $("told").replaceChildren(...lines);
  $("place").textContent = frame ? `Hand ${frame.hand} · ${frame.step ? `step ${frame.step}` : "the deal"}` : "";
  Object.assign($("slider"), { max: last, value: at });
  $("first").disabled = $("back").disabled = at === 0;
  $("last").disabled = $("next").disabled = at === last;
}

function open(chosen) {
  const view = $("eyes").value || "both";
  game = chosen;
  $("game").value = game.id;
  const seats = game.bots.map((name, seat) => new Option(`what ${name} sees`, seat));
  $("eyes").replaceChildren(new Option("both hands", "both"), ...seats);
  $("eyes").value = view;
  $("mirror").disabled = !game.mirror;
  $("differs").disabled = !game.differs;
  $("differs").textContent = game.differs ? `First difference: step ${game.differs}` : "No difference";
}

function go(index) {
  at = Math.max(0, Math.min(index, game.frames.length - 1));
  draw();
  const frame = game.frames[at] ?? { hand: 1 };
  const place = frame.step ? `step=${frame.step}` : `hand=${frame.hand}`;
  history.replaceState(null, "", `#game=${game.id}&${place}`);
}

// A concealed king is a step that the opponent never sees.
function step(by) {
  const unseen = game.frames[at + by] && !told(game.frames[at + by]);
  go(at + (unseen ? 2 * by : by));
}

const byId = (id) => games.find((other) => other.id === id);

function frameOf(number) {
  const index = game.frames.findIndex((frame) => frame.step === number);
  return index < 0 ? Math.max(game.frames.length - 1, 0) : index;
}

function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (!link.has("game")) return;
  const linked = byId(link.get("game"));
  $("absent").hidden = Boolean(linked);
  $("absent").textContent = `This page does not hold game ${link.get("game")}.`;
  if (linked) {
    open(linked);
    const deal = game.frames.findIndex((frame) => frame.hand === Number(link.get("hand")));
    at = Number(link.get("step")) ? frameOf(Number(link.get("step"))) : Math.max(deal, 0);
    draw();
  }
  $("viewer").scrollIntoView();
}

function onKey(event) {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const { top, bottom } = $("viewer").getBoundingClientRect();
  const modified = event.altKey || event.metaKey || event.ctrlKey;
  if (by && !modified && top < innerHeight && bottom > 0) {
    event.preventDefault();
    step(by);
  }
}

if (games.length) {
  $("game").append(...games.map(({ id, bots }) => new Option(`${bots.join(" v ")} · ${id}`, id)));
  $("game").onchange = () => { open(byId($("game").value)); go(0); };
  $("eyes").onchange = draw;
  $("slider").oninput = () => go(Number($("slider").value));
  $("first").onclick = () => go(0);
  $("back").onclick = () => step(-1);
  $("next").onclick = () => step(1);
  $("last").onclick = () => go(Infinity);
  $("mirror").onclick = () => { open(byId(game.mirror)); go(at); };
  $("differs").onclick = () => go(frameOf(game.differs));
  addEventListener("keydown", onKey);
  addEventListener("hashchange", followLink);
  open(byId(first) ?? games[0]);
  draw();
  followLink();
}
