// An Écarté bot. Try `arena check` on its folder, and then `arena duel` against builtin:random.
// It reads one JSON request a line, and answers with one of the request's `legal` strings.
// A card is a rank and a suit, such as "KH". console.error goes to the bot's log.

const rank = (card) => "789TAJQK".indexOf(card[0]);

function choose({ phase, legal, hand, trump, lead }) {
  const weak = hand.filter((card) => card[1] === trump).length < 2;
  if (phase === "propose") return weak ? "propose" : "stand";
  if (phase === "respond") return weak ? "accept" : "refuse";
  if (phase === "king") return "declare";
  if (phase === "discard") {
    // The largest discard that keeps trumps and kings. `legal` has the smallest first.
    const spare = (card) => card[1] !== trump && card[0] !== "K";
    return legal.findLast((cards) => cards.split(" ").every(spare)) ?? legal[0];
  }
  // Lead the highest card, and answer with the lowest.
  const cards = [...legal].sort((a, b) => rank(a) - rank(b));
  return lead ? cards[0] : cards.at(-1);
}

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "hello") console.log(JSON.stringify({ type: "ready" }));
  if (message.type === "act") console.log(JSON.stringify({ id: message.id, action: choose(message) }));
});
