// Cards and sentences as DOM nodes. Text from a player only ever becomes a text node.

// U+FE0E asks for the plain suit and not its emoji. A shape fills a box of 100 by 100.
const SUITS = {
  C: {
    name: "clubs",
    symbol: "♣\ufe0e",
    shape:
      "M29 24a21 21 0 1 1 42 0a21 21 0 1 1-42 0ZM2 59a21 21 0 1 1 42 0a21 21 0 1 1-42 0Z" +
      "M56 59a21 21 0 1 1 42 0a21 21 0 1 1-42 0ZM43 40h14l5 10v14h-8c1 16 5 26 13 33H33c8-7 12-17 13-33h-8V50Z",
  },
  D: { name: "diamonds", symbol: "♦\ufe0e", shape: "M50 0Q67 28 90 50Q67 72 50 100Q33 72 10 50Q33 28 50 0Z" },
  H: {
    name: "hearts",
    symbol: "♥\ufe0e",
    shape: "M50 96C26 68 3 53 3 31C3 15 14 6 27 6C38 6 46 12 50 23C54 12 62 6 73 6C86 6 97 15 97 31C97 53 74 68 50 96Z",
  },
  S: {
    name: "spades",
    symbol: "♠\ufe0e",
    shape:
      "M50 1C30 27 6 40 6 59C6 72 16 80 27 80C35 80 42 76 46 69C45 82 41 90 33 97H67C59 90 55 82 54 69" +
      "C58 76 65 80 73 80C84 80 94 72 94 59C94 40 70 27 50 1Z",
  },
};
const RANK_NAMES = { T: "10", A: "ace", J: "jack", Q: "queen", K: "king" };
const COURT_EMBLEMS = {
  J: "M50 4Q70 16 90 16Q92 72 50 98Q8 72 10 16Q30 16 50 4Z",
  Q: "M12 82 0 44Q24 62 34 50T50 14Q56 38 66 50T100 44L88 82ZM42 12a8 8 0 1 1 16 0a8 8 0 1 1-16 0Z",
  K: "M8 74 0 16l28 26L50 2l22 40 28-26-8 58ZM8 82h84v13H8Z",
};

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// A frame gives a hand as "7CKH", with "??" for a card that is hidden.
const cardsIn = (held) => held.match(/../g) ?? [];
const rankText = (card) => card[0].replace("T", "10");
const colourOf = (card) => ("DH".includes(card[1]) ? "red" : "black");
const spokenName = (card) => `${RANK_NAMES[card[0]] ?? card[0]} of ${SUITS[card[1]].name}`;

function cardFace(card) {
  const suit = SUITS[card[1]].shape;
  const face = svgElement(
    "svg",
    { viewBox: "0 0 100 140", "aria-hidden": true },
    svgElement("text", { x: 8, y: 42 }, rankText(card)),
    svgElement("path", { d: suit, transform: "translate(9 50) scale(.22)" }),
    svgElement("path", { d: suit, transform: "translate(33 72) scale(.58)" }),
  );
  const emblem = COURT_EMBLEMS[card[0]];
  if (emblem) face.append(svgElement("path", { class: "emblem", d: emblem, transform: "translate(58 12) scale(.32)" }));
  return face;
}

function cardInText(card) {
  const node = element("b", colourOf(card), rankText(card) + SUITS[card[1]].symbol);
  node.setAttribute("role", "img");
  node.setAttribute("aria-label", spokenName(card));
  return node;
}

// The nodes of a sentence as story.py writes it, with {0} and {1} for `names` and cards in brackets.
// The seat `you` is the reader's, if they played.
function sentenceNodes(sentence, names, you) {
  const addressed = sentence.replaceAll(`{${you}}`, (_, place) => (place ? "you" : "You"));
  return addressed.split(/(\{[01]\}|\[..\])/).map((part, index) => {
    if (index % 2 === 0) return part;
    return part[0] === "{" ? element("bdi", "", names[part[1]]) : cardInText(part.slice(1, 3));
  });
}
