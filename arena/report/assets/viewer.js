// Draws states that the engine computed. It knows no rules, and writes only text nodes.
if (!customElements.get("arena-viewer")) {
  const SUITS = { C: "♣", D: "♦", H: "♥", S: "♠" };

  const element = (tag, className, ...children) => {
    const node = Object.assign(document.createElement(tag), { className });
    node.append(...children);
    return node;
  };

  // U+FE0E asks for the plain suit and not its emoji.
  const face = (card, between) => card[0].replace("T", "10") + between + SUITS[card[1]] + "\ufe0e";
  const colour = (card) => ("DH".includes(card[1]) ? "red" : "");

  const card = (name, frame, extra = "") => {
    const trump = name[1] === frame.turned[1] ? "trump" : "";
    return element("span", `card ${colour(name)} ${trump} ${extra}`, face(name, "\n"));
  };

  const unpacked = (packed) => {
    const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  };

  // The frames that a seat saw, or all of them, with steps numbered as it would count them.
  const seenBy = (seat, frames) => {
    let steps = 0;
    return frames
      .map((frame, index) => ({ ...frame, index, told: frame.told[seat + 1] ?? frame.told[0] }))
      .filter((frame) => frame.told)
      .map((frame) => ({ ...frame, step: frame.step && ++steps }));
  };

  class Viewer extends HTMLElement {
    #embedded;
    #asked; // the id of the game that was asked for last
    #game;
    #everyFrame;
    #bot = null; // whose view is chosen. It is kept through games that this bot is not in
    #wanted = 0; // an index of #everyFrame. It may lie past the end, after a longer mirrored game

    connectedCallback() {
      // While a page is being parsed, the element's children are still to come.
      if (document.readyState !== "loading") this.#start();
      else document.addEventListener("readystatechange", () => this.#start());
    }

    // Opens a game. `place` gives the index to start at, once its frames are there.
    async open(id, place = () => 0) {
      this.#asked = id;
      const game = this.#embedded.get(id) ?? (await this.#fetch(id));
      const frames = game && (await unpacked(game.frames));
      if (this.#asked !== id) return false;
      this.#part("absent").hidden = Boolean(game);
      this.#part("stage").hidden = !game;
      if (game) {
        this.#game = game;
        this.#everyFrame = frames;
        this.#wanted = place();
        this.#drawHeading();
        this.#draw();
      } else {
        this.#part("absent").textContent = this.dataset.source
          ? `Game ${id} could not be loaded.`
          : `This page does not hold game ${id}.`;
      }
      this.dispatchEvent(new CustomEvent("opened", { bubbles: true, detail: id }));
      return Boolean(game);
    }

    #part(name) {
      return this.querySelector(`.${name}`);
    }

    get #seat() {
      return this.#game.bots.indexOf(this.#bot); // -1 for both hands
    }

    get #frames() {
      return seenBy(this.#seat, this.#everyFrame);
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
        mirror: async () => (await this.open(this.#game.mirror, () => this.#wanted)) && this.#writeAddress(),
      };
      for (const [name, act] of Object.entries(clicks)) {
        this.#part(name).onclick = ({ currentTarget: button }) => {
          act();
          // Safari gives a button no focus, and a disabled one loses it.
          if (button.disabled || document.activeElement !== button) this.focus({ preventScroll: true });
        };
      }
      this.#part("slider").oninput = ({ target }) => this.#go(Number(target.value));
      this.#part("view").onchange = ({ target }) => {
        this.#bot = this.#game.bots[target.value] ?? null;
        this.#draw();
        this.#writeAddress();
      };
      this.onkeydown = (event) => this.#onKey(event);
      if ("address" in this.dataset) addEventListener("hashchange", () => this.#followAddress());
      if (!this.#followAddress()) this.open(this.dataset.game ?? games[0].id);
    }

    async #fetch(id) {
      if (!this.dataset.source) return null;
      const address = this.dataset.source.replace("{id}", encodeURIComponent(id));
      return fetch(address).then((reply) => (reply.ok ? reply.json() : null)).catch(() => null);
    }

    #onKey(event) {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const modified = event.altKey || event.metaKey || event.ctrlKey || event.shiftKey;
      if (!by || modified || !this.#game || event.target.matches("select")) return;
      event.preventDefault();
      this.#go(this.#at + by);
      if (event.target.disabled) this.focus({ preventScroll: true });
    }

    #go(at) {
      const frames = this.#frames;
      this.#wanted = frames[Math.max(0, Math.min(at, frames.length - 1))].index;
      this.#draw();
      this.#writeAddress();
    }

    #writeAddress() {
      if (!("address" in this.dataset)) return;
      const { step, hand } = this.#frames[this.#at];
      const link = new URLSearchParams({ game: this.#game.id, ...(step ? { step } : { hand }) });
      if (this.#seat >= 0) link.set("view", this.#bot);
      history.replaceState(null, "", `#${link}`);
    }

    #followAddress() {
      const link = new URLSearchParams(location.hash.slice(1));
      if (!("address" in this.dataset && link.has("game"))) return false;
      const [step, hand] = ["step", "hand"].map((key) => Number(link.get(key)));
      // A link to a place says whose view it is. One to a game alone keeps the view.
      if (step || hand || link.has("view")) this.#bot = link.get("view");
      const place = () =>
        step
          ? (this.#frames.find((frame) => frame.step === step) ?? this.#frames.at(-1)).index
          : (this.#frames.find((frame) => frame.hand === hand)?.index ?? 0);
      this.open(link.get("game"), place).then((opened) => {
        if (opened && this.#seat >= 0) this.#writeAddress();
        this.scrollIntoView({ block: "nearest" });
        this.focus({ preventScroll: true });
      });
      return true;
    }

    #name(seat) {
      return element("bdi", "", this.#game.bots[seat]);
    }

    #sentence(className, sentence) {
      const parts = `${sentence}.`.split(/(\{[01]\}|\[..\])/).map((part, index) => {
        if (index % 2 === 0) return part;
        if (part[0] === "{") return this.#name(part[1]);
        return element("b", colour(part.slice(1)), face(part.slice(1), ""));
      });
      return element("p", className, ...parts);
    }

    #drawHeading() {
      const { id, bots, mirror } = this.#game;
      const versus = element("small", "", " v ");
      this.#part("title").replaceChildren(this.#name(0), versus, this.#name(1), " ", element("code", "", id));
      // An option holds only text, so marks keep a right-to-left name to itself.
      const views = bots.map((name, seat) => new Option(`what \u2068${name}\u2069 sees`, seat));
      this.#part("view").replaceChildren(new Option("both hands", -1), ...views);
      this.#part("view").value = this.#seat;
      this.#part("mirror").disabled = !(mirror && (this.dataset.source || this.#embedded.has(mirror)));
    }

    #draw() {
      const { differs, words, winner } = this.#game;
      const [at, last, seat] = [this.#at, this.#frames.length - 1, this.#seat];
      const frame = this.#frames[at];
      this.#part("felt").hidden = !frame.held;
      if (frame.held) this.#drawTable(frame);

      const lines = [this.#sentence("", frame.told)];
      // A fault's words may name the loser's cards, and a difference may be a concealed king.
      if (at === last && words && seat !== winner) lines.push(element("p", "words", element("bdi", "", words)));
      lines.push(...frame.points.map((why) => this.#sentence("point", why)));
      if (seat < 0 && differs && frame.step === differs) {
        lines.push(element("p", "fork", "This is the first step where the mirrored game differs."));
      }
      if (seat < 0 && frame.luck) lines.push(this.#sentence("luck", frame.luck));
      this.#part("told").replaceChildren(...lines);
      this.#drawChance(at);
      this.#part("differs").hidden = seat >= 0 || !differs;
      this.#part("differs").textContent = seat < 0 && differs ? `First difference: step ${differs}` : "";

      const place = frame.step ? `step ${frame.step}` : "the deal";
      this.#part("place").textContent = frame.held ? `Hand ${frame.hand} · ${place}` : "No cards were dealt";
      Object.assign(this.#part("slider"), { max: last, value: at });
      this.#part("first").disabled = this.#part("back").disabled = at === 0;
      this.#part("last").disabled = this.#part("next").disabled = at === last;
    }

    // It comes from both hands, so neither player's view has it.
    #drawChance(at) {
      const chances = this.#seat < 0 ? this.#everyFrame.map((frame) => frame.chance) : [];
      this.#part("chance").hidden = chances[0] === undefined;
      if (this.#part("chance").hidden) return;
      const points = chances.map((chance, index) => `${(100 * index) / (chances.length - 1)},${100 - chance}`);
      this.#part("whole").setAttribute("points", points.join(" "));
      this.#part("so-far").setAttribute("points", points.slice(0, at + 1).join(" "));
      this.#part("chance p").replaceChildren("Chance that ", this.#name(0), " wins: ", element("b", "", `${chances[at]}%`));
    }

    #drawTable(frame) {
      for (const seat of [0, 1]) {
        const open = this.#seat !== 1 - seat;
        const held = frame.held[seat].match(/../g) ?? [];
        const faces = held.map((name) => (open ? card(name, frame) : element("span", "card down")));
        this.#part(`seat-${seat} .cards`).replaceChildren(...faces);
        this.#part(`seat-${seat} .who`).replaceChildren(
          this.#name(seat),
          element("span", "", `${frame.dealer === seat ? "dealer" : "elder"} · tricks ${frame.tricks[seat]}`),
          element("span", "", "score ", element("b", "score", frame.score[seat])),
        );
      }
      this.#part("turned").replaceChildren(card(frame.turned, frame));
      this.#part("stock").textContent = `trumps · stock ${frame.stock}`;
      const table = Object.entries(frame.table ?? {});
      this.#part("trick").replaceChildren(...table.map(([seat, name]) => card(name, frame, `from-${seat}`)));
    }
  }

  customElements.define("arena-viewer", Viewer);
}
