// The replay viewer. It steps through frames that the engine computed.

const BOTH_HANDS = -1;

async function unpackFrames(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

// The frames that a seat saw, or all of them, with steps numbered as it would count them.
function framesSeenBy(seat, frames) {
  let steps = 0;
  return frames
    .map((frame, index) => ({ ...frame, index, told: frame.told[seat + 1] ?? frame.told[0] }))
    .filter((frame) => frame.told)
    .map((frame) => ({ ...frame, step: frame.step && ++steps }));
}

class Viewer extends HTMLElement {
  #embedded; // games by id
  #asked; // the id of the game that was asked for last
  #game;
  #everyFrame;
  #bot = null; // whose view is chosen. It is kept through games that this bot is not in
  #wanted = 0; // an index of #everyFrame. It may lie past the end, after a longer mirrored game
  #isBeforeMove = false; // whether the move on show is the next one, and not the one just made

  connectedCallback() {
    // While a page is being parsed, the element's children are still to come.
    if (document.readyState !== "loading") this.#start();
    else document.addEventListener("readystatechange", () => this.#start());
  }

  // Opens a game at its start, and writes that to the address.
  async open(id) {
    if (!(await this.#load(id))) return;
    this.#wanted = 0;
    this.#drawGame();
    this.#writeAddress();
  }

  // Opens a game that the page has fetched itself.
  async show(game) {
    this.#embedded.set(game.id, game);
    this.#bot = null;
    await this.open(game.id);
  }

  // Shows the position in which this step was chosen.
  goBefore(step) {
    this.#wanted = framesSeenBy(BOTH_HANDS, this.#everyFrame).find((frame) => frame.step === step).index - 1;
    this.#draw({ isBeforeMove: true });
  }

  #part(name) {
    return this.querySelector(`.${name}`);
  }

  get #seat() {
    return this.#game.bots.indexOf(this.#bot); // BOTH_HANDS if it is not there
  }

  get #frames() {
    return framesSeenBy(this.#seat, this.#everyFrame);
  }

  get #at() {
    return this.#frames.findLastIndex((frame) => frame.index <= this.#wanted);
  }

  #start() {
    if (this.#embedded) return;
    const games = JSON.parse(this.querySelector("script").textContent);
    this.#embedded = new Map(games.map((game) => [game.id, game]));
    const clicks = {
      first: () => this.#go(0),
      back: () => this.#go(this.#at - 1),
      next: () => this.#go(this.#at + 1),
      last: () => this.#go(Infinity),
      differs: () => this.#go(this.#frames.findIndex((frame) => frame.step === this.#game.differs)),
      mirror: () => this.#openMirror(),
      "play-on": () => this.#playOn(),
      "copy-test": () => this.#copyTest(),
    };
    for (const [name, act] of Object.entries(clicks)) {
      this.#part(name).onclick = ({ currentTarget: button }) => {
        act();
        // Safari gives a button no focus, and a disabled one loses it.
        if (button.disabled || document.activeElement !== button) this.focus({ preventScroll: true });
      };
    }
    this.#part("slider").oninput = ({ target }) => this.#go(Number(target.value));
    this.#part("view").onchange = ({ target }) => this.#chooseView(Number(target.value));
    this.onkeydown = (event) => this.#onKey(event);
    if ("address" in this.dataset) addEventListener("hashchange", () => this.#followAddress());
    if (this.#link) this.#followAddress();
    else this.#openFirst(this.dataset.game ?? games[0]?.id);
  }

  async #openFirst(id) {
    if (id && (await this.#load(id))) this.#drawGame();
  }

  async #openMirror() {
    if (!(await this.#load(this.#game.mirror, { keepCurrent: true }))) return;
    this.#drawGame();
    this.#writeAddress();
  }

  // Says whether this is now the current game. It is not if another was asked for meanwhile.
  async #load(id, { keepCurrent } = {}) {
    this.#asked = id;
    const game = this.#embedded.get(id) ?? (await this.#fetch(id));
    const frames = game && (await unpackFrames(game.frames).catch(() => null));
    if (this.#asked !== id) return false;
    if (frames) {
      this.#game = game;
      this.#everyFrame = frames;
    } else {
      this.#notify(this.dataset.source ? `Game ${id} could not be loaded.` : `This page does not hold game ${id}.`);
      if (keepCurrent) return false;
    }
    this.#part("stage").hidden = !frames;
    this.dispatchEvent(new CustomEvent("opened", { bubbles: true, detail: id }));
    return Boolean(frames);
  }

  async #fetch(id) {
    if (!this.dataset.source) return null;
    const address = this.dataset.source.replace("{id}", encodeURIComponent(id));
    return fetch(address).then((reply) => (reply.ok ? reply.json() : null)).catch(() => null);
  }

  #notify(words) {
    this.#part("absent").textContent = words;
    this.#part("absent").hidden = !words;
  }

  #chooseView(seat) {
    this.#bot = this.#game.bots[seat] ?? null;
    this.#drawGame();
    this.#writeAddress();
    this.focus({ preventScroll: true }); // in the menu, an arrow key would choose another view
  }

  #onKey(event) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const isModified = event.altKey || event.metaKey || event.ctrlKey || event.shiftKey;
    if (!by || isModified || !this.#game || this.#part("side").hidden) return;
    event.preventDefault();
    this.#go(this.#at + by);
    if (event.target.disabled) this.focus({ preventScroll: true });
  }

  #go(at) {
    const frames = this.#frames;
    const animated = at === this.#at + 1;
    this.#wanted = frames[Math.max(0, Math.min(at, frames.length - 1))].index;
    this.#draw({ animated });
    this.#writeAddress();
  }

  // The address's fields, if they are this viewer's to follow.
  get #link() {
    const link = new URLSearchParams(location.hash.slice(1));
    return "address" in this.dataset && link.has("game") ? link : null;
  }

  #writeAddress() {
    if (!("address" in this.dataset)) return;
    const { step, hand } = this.#frames[this.#at];
    const link = new URLSearchParams({ game: this.#game.id, ...(step ? { step } : { hand }) });
    if (this.#seat !== BOTH_HANDS) {
      link.set("view", this.#bot);
      link.set("seat", this.#seat); // which outlasts a rename
    }
    // The page may add fields first. With two writes, a reload between them would lose those.
    this.dispatchEvent(new CustomEvent("addressing", { bubbles: true, detail: link }));
    history.replaceState(null, "", `#${link}`);
  }

  async #followAddress() {
    const link = this.#link;
    if (!link) return;
    if (await this.#load(link.get("game"))) this.#goToLink(link);
    this.scrollIntoView({ block: "nearest" });
    this.focus({ preventScroll: true });
  }

  #goToLink(link) {
    const step = Number(link.get("step"));
    const hand = Number(link.get("hand"));
    const bot = this.#game.bots[link.get("seat")] ?? link.get("view");
    // A link to a place says whose view it is. One to a game alone keeps the view.
    if (step || hand || bot) this.#bot = bot;
    const frames = this.#frames;
    const atStep = frames.find((frame) => frame.step === step) ?? frames.at(-1);
    const atDeal = frames.find((frame) => frame.hand === hand) ?? frames[0];
    this.#wanted = (step ? atStep : atDeal).index;
    if (bot && this.#seat === BOTH_HANDS) return this.#askForView(bot);
    this.#drawGame();
    this.#writeAddress();
  }

  // Either hand may be the one that the link meant to hide, so neither is shown.
  #askForView(name) {
    this.#drawHeading();
    this.#part("view").selectedIndex = -1;
    this.#part("felt").hidden = true;
    this.#part("side").hidden = true;
    this.#notify(`This link is to what \u2068${name}\u2069 saw, but neither player has that name now. Choose what to show.`);
  }

  // Every frame up to here, with those that follow at once but that this view leaves out.
  get #history() {
    return this.#everyFrame.slice(0, this.#frames[this.#at + 1]?.index);
  }

  #playOn() {
    // A game that has ended is played on from its last decision.
    const frames = this.#history.slice(0, this.#everyFrame.findLastIndex((frame) => frame.turn !== null) + 1);
    const seat = this.#seat === BOTH_HANDS ? (this.#game.you ?? frames.at(-1).turn ?? 0) : this.#seat;
    const position = positionText(frames, seat);
    if (!this.dispatchEvent(new CustomEvent("playon", { cancelable: true, detail: { position } }))) return;
    if (this.dataset.play) {
      const link = new URLSearchParams({ from: position, against: this.#game.bots[1 - seat] });
      location.href = `${this.dataset.play}#${link}`;
    } else {
      const advice = "Run this to take the place of the player at this step. Any bot may stand for builtin:master.";
      this.#copy(playCommand(position, this.#game.rules), advice);
    }
  }

  // Copies the move on show. At a deal, or a move whose cards this view hides, it goes on to the next.
  #copyTest() {
    const frames = this.#frames;
    const seatOf = (frame) => this.#everyFrame[frame.index - 1].turn;
    const moves = frames.filter((frame) => frame.step && [seatOf(frame), BOTH_HANDS].includes(this.#seat));
    const onShow = frames[this.#at + Number(this.#isBeforeMove)];
    const move = moves.find((frame) => frame.index >= onShow.index) ?? moves.at(-1);
    if (!move) return this.#notify("This player had no decision to make.");
    if (move !== onShow) this.#go(frames.indexOf(move));
    if (move.seed === undefined) return this.#notify("Nobody was asked for this move: there was no choice. Step to another.");
    const seat = seatOf(move);
    const whose = seat === this.#game.you ? "your move" : `the move of \u2068${this.#game.bots[seat]}\u2069`;
    const test = testText(this.#game, this.#everyFrame.slice(0, move.index), move);
    this.#copy(test, `It is ${whose} at step ${move.step}. Import your bot's class in place of MyBot.`);
  }

  async #copy(text, advice) {
    this.#part("copied").hidden = false;
    this.#part("copied pre").textContent = text;
    // The clipboard is open only to pages that come with TLS or from this machine.
    const isCopied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
    if (!isCopied) getSelection().selectAllChildren(this.#part("copied pre"));
    this.#part("copied p").textContent = `${isCopied ? "Copied." : "Selected, for you to copy."} ${advice}`;
  }

  #name(seat) {
    return element("bdi", "", this.#game.bots[seat]);
  }

  #sentence(className, sentence) {
    return element("p", className, ...sentenceNodes(`${sentence}.`, this.#game.bots, this.#game.you));
  }

  #drawGame() {
    this.#drawHeading();
    this.#part("side").hidden = false;
    this.#draw();
  }

  #drawHeading() {
    const { id, bots, mirror, you } = this.#game;
    const versus = element("small", "", " v ");
    this.#part("title").replaceChildren(this.#name(0), versus, this.#name(1), " ", element("code", "", id));
    // An option holds only text, so marks keep a right-to-left name to itself.
    const views = bots.map((name, seat) => new Option(seat === you ? "what you saw" : `what \u2068${name}\u2069 sees`, seat));
    this.#part("view").replaceChildren(new Option("both hands", BOTH_HANDS), ...views);
    this.#part("view").value = this.#seat;
    this.#part("mirror").disabled = !(mirror && (this.dataset.source || this.#embedded.has(mirror)));
    const hasDecisions = this.#everyFrame.some((frame) => frame.turn !== null);
    this.#part("play-on").disabled = !hasDecisions;
    this.#part("copy-test").disabled = !hasDecisions;
  }

  #draw({ animated = false, isBeforeMove = false } = {}) {
    this.#isBeforeMove = isBeforeMove;
    const { bots, differs, target } = this.#game;
    const seat = this.#seat;
    const at = this.#at;
    const last = this.#frames.length - 1;
    const frame = this.#frames[at];
    this.#notify("");
    this.#part("copied").hidden = true;
    this.#part("felt").hidden = !frame.held;
    if (frame.held) {
      const sides = seat === BOTH_HANDS ? { near: this.#game.you ?? 0 } : { near: seat, hidden: 1 - seat };
      this.#part("felt").draw(frame, { names: bots, target, animated, ...sides });
    }
    this.#drawStory(frame, at === last);
    this.#drawChance(at);

    // The difference may be a concealed king, so a player's view leaves it out.
    const showsDifference = seat === BOTH_HANDS && differs;
    this.#part("differs").hidden = !showsDifference;
    this.#part("differs").textContent = showsDifference ? `First difference: step ${differs}` : "";
    const place = frame.step ? `step ${frame.step}` : "the deal";
    this.#part("place").textContent = frame.held ? `Hand ${frame.hand} · ${place}` : "No cards were dealt";
    Object.assign(this.#part("slider"), { max: last, value: at });
    for (const name of ["first", "back"]) this.#part(name).disabled = at === 0;
    for (const name of ["next", "last"]) this.#part(name).disabled = at === last;
  }

  #drawStory(frame, isLast) {
    const { differs, words, winner, prints } = this.#game;
    const lines = [this.#sentence("", frame.told)];
    // A fault's words may name the loser's cards.
    if (isLast && words && this.#seat !== winner) lines.push(element("p", "words", element("bdi", "", words)));
    lines.push(...frame.points.map((why) => this.#sentence("point", why)));
    if (this.#seat === BOTH_HANDS) {
      for (const { when, text } of prints?.filter((output) => output.frame === frame.index) ?? []) {
        lines.push(element("p", "when", ...sentenceNodes(`${when}:`, this.#game.bots, this.#game.you)), element("pre", "printed", text));
      }
      if (differs && frame.step === differs) {
        lines.push(element("p", "fork", "This is the first step where the mirrored game differs."));
      }
      if (frame.luck) lines.push(this.#sentence("luck", frame.luck));
    }
    if (this.#isBeforeMove) lines.push(this.#sentence("fork", `Then: ${this.#frames[this.#at + 1].told}`));
    this.#part("told").replaceChildren(...lines);
  }

  // It comes from both hands, so neither player's view has it.
  #drawChance(at) {
    const chances = this.#seat === BOTH_HANDS ? this.#everyFrame.map((frame) => frame.chance) : [];
    this.#part("chance").hidden = chances[0] === undefined;
    if (this.#part("chance").hidden) return;
    const seat = this.#game.you ?? 0;
    const shown = chances.map((chance) => (seat ? 100 - chance : chance));
    const points = shown.map((chance, index) => `${(100 * index) / (shown.length - 1)},${100 - chance}`);
    this.#part("whole").setAttribute("points", points.join(" "));
    this.#part("so-far").setAttribute("points", points.slice(0, at + 1).join(" "));
    const words = seat === this.#game.you ? ["Your chance, judged from both hands: "] : ["Chance that ", this.#name(seat), " wins: "];
    this.#part("chance p").replaceChildren(...words, element("b", "", `${shown[at]}%`));
  }
}

customElements.define("arena-viewer", Viewer);
