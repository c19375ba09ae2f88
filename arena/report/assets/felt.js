// The card table, for a replay and for a person who plays. It draws a frame, and knows no rules.

const CARD_TRAVEL = { duration: 260, easing: "ease-out" };

class Felt extends HTMLElement {
  // `near` is the seat at the bottom, and `hidden` one whose cards lie face down.
  // With `playable`, the near cards are buttons. With `animated`, cards travel to their new places.
  draw(frame, { names, target, near, hidden, playable, animated }) {
    const before = this.#places();
    const seat = (number) => {
      const tag = playable && number === near ? "button" : "span";
      const held = cardsIn(frame.held[number]).map((card) => (number === hidden ? cardBack() : cardNode(card, frame, tag)));
      const hand = element("div", "cards", ...held);
      hand.setAttribute("role", "group");
      hand.setAttribute("aria-label", `${names[number]}: ${held.length} in hand`);
      const side = number === near ? "near" : "far";
      return element("div", `seat seat-${number} ${side}`, namePlate(frame, number, names[number], target), hand);
    };
    const middle = element("div", "middle", stockPile(frame), trickCards(frame, near));
    this.replaceChildren(seat(1 - near), middle, seat(near));
    if (animated && !matchMedia("(prefers-reduced-motion)").matches) this.#moveCards(before);
  }

  get nearCards() {
    return [...this.querySelectorAll(".near .card")];
  }

  #places() {
    const cards = [...this.querySelectorAll("[data-card]")];
    return new Map(cards.map((card) => [card.dataset.card, card.getBoundingClientRect()]));
  }

  // A card that was not in sight comes from the far hand if it is played, and else from the stock.
  #moveCards(before) {
    for (const card of this.querySelectorAll("[data-card]")) {
      const source = card.matches(".trick *") ? ".far .cards" : ".pile";
      const from = before.get(card.dataset.card) ?? this.querySelector(source).getBoundingClientRect();
      const to = card.getBoundingClientRect();
      const across = from.left + from.width / 2 - (to.left + to.width / 2);
      const down = from.top + from.height / 2 - (to.top + to.height / 2);
      if (across || down) card.animate({ translate: [`${across}px ${down}px`, "0 0"] }, CARD_TRAVEL);
    }
  }
}

const cardBack = () => element("span", "card down");

function cardNode(card, frame, tag = "span") {
  const isTrump = card[1] === frame.turned[1];
  const node = element(tag, `card ${colourOf(card)}`, cardFace(card));
  node.classList.toggle("trump", isTrump);
  node.dataset.card = card;
  node.setAttribute("aria-label", spokenName(card) + (isTrump ? ", a trump" : ""));
  if (tag === "span") node.setAttribute("role", "img");
  return node;
}

function namePlate(frame, seat, name, target) {
  const tags = [element("span", "role", frame.dealer === seat ? "dealer" : "elder")];
  if (frame.vulnerable === seat) tags.push(element("span", "role vulnerable", "vulnerable"));
  if (frame.king === seat) tags.push(element("span", "role king", "king"));
  return element(
    "p",
    "who",
    element("span", "player", element("bdi", "", name), " ", ...tags),
    element("span", "count", "tricks ", element("b", "tricks", frame.tricks[seat])),
    element("span", "count", "score ", element("b", "score", frame.score[seat]), `/${target}`),
  );
}

function stockPile(frame) {
  const pile = element("span", `card pile ${frame.stock ? "" : "empty"}`, element("b", "", frame.stock));
  pile.setAttribute("role", "img");
  pile.setAttribute("aria-label", `${frame.stock} in the stock`);
  return element(
    "figure",
    "stock",
    element("div", "cards", pile, cardNode(frame.turned, frame)),
    element("figcaption", "", `${SUITS[frame.turned[1]].name} are trumps`),
  );
}

function trickCards(frame, near) {
  const cards = Object.entries(frame.table ?? {}).map(([key, card]) => {
    const seat = Number(key);
    const node = cardNode(card, frame);
    node.classList.add(seat === near ? "from-near" : "from-far");
    node.classList.toggle("beaten", frame.taker === 1 - seat);
    return node;
  });
  return element("div", "trick", ...cards);
}

customElements.define("arena-felt", Felt);
