// A place in a game, written for use elsewhere. `frames` are all of the game's frames up to that place.

// Each hand's frames: its deal, and then its actions.
function framesByHand(frames) {
  const hands = [];
  for (const frame of frames) {
    if (!frame.step) hands.push([frame]);
    else if (frame.action) hands.at(-1).push(frame);
  }
  return hands;
}

// The cards that these seats drew in a hand, in the order of the stock.
function drawnCards(hand, seats) {
  return hand.slice(1).flatMap((frame, index) => {
    const before = cardsIn(hand[index].held.join(""));
    return seats.flatMap((seat) => cardsIn(frame.held[seat])).filter((card) => !before.includes(card));
  });
}

// As arena/tools/cardtable/position.py reads it. It has no card that the replay does not show.
function positionText(frames, seat) {
  const hands = framesByHand(frames).map((hand) => {
    const [deal, ...steps] = hand;
    const deck = [deal.held[1 - deal.dealer], deal.held[deal.dealer], deal.turned, ...drawnCards(hand, [0, 1])];
    return [deck.join(""), ...steps.map((frame) => frame.action.replaceAll(" ", "-"))].join(".");
  });
  return [seat, ...hands].join("_");
}

function playCommand(position, rules) {
  const options = Object.entries(rules).map(([name, value]) => `${name}: ${value}`);
  const rulesFlag = options.length ? ` --rules "{${options.join(", ")}}"` : "";
  return `arena play builtin:master --browser${rulesFlag} --from ${position}`;
}

function asPython(value) {
  if (Array.isArray(value)) return `[${value.map(asPython).join(", ")}]`;
  if (typeof value === "boolean") return value ? "True" : "False";
  return JSON.stringify(value);
}

// A hand's actions as `make_view` takes them: the opponent's discards are only counted.
function actionsSeen(hand, seat) {
  return hand.slice(1).flatMap(({ action, table }, index) => {
    if (hand[index].turn === seat || Object.keys(table).length) return [action];
    if (action === "conceal") return [];
    if (action === "none") return [0];
    return [/^[a-z]/.test(action) ? action : action.split(" ").length];
  });
}

// A unit test of the `move` that follows the frames. It has no action if the player faulted.
function testText({ id, bots, rules }, frames, move) {
  const hands = framesByHand(frames);
  const hand = hands.at(-1);
  const deal = hand[0];
  const seat = hand.at(-1).turn;
  const score = hands.at(-2)?.at(-1).score ?? [0, 0];
  const drawn = drawnCards(hand, [seat]);
  const options = Object.entries(rules).map(([name, value]) => `${name}=${asPython(value)}`);

  const given = [`"${cardsIn(deal.held[seat]).join(" ")}"`, `turned="${deal.turned}"`];
  if (deal.dealer === seat) given.push("dealer=True");
  if (score[0] || score[1]) given.push(`score=(${score[seat]}, ${score[1 - seat]})`);
  if (options.length) given.push(`rules=Rules(${options.join(", ")})`);
  given.push(`after=${asPython(actionsSeen(hand, seat))}`);
  if (drawn.length) given.push(`drawn="${drawn.join(" ")}"`);
  given.push(`seed=${move.seed}`);
  const expected = move.action ? `== "${move.action}"  # as it was played` : "in view.legal";
  return [
    `from arena import ${options.length ? "Rules, " : ""}ask, make_view`,
    "",
    `def test_game_${id.replace("-", "_")}_step_${move.step}():`,
    `    # The move of ${JSON.stringify(bots[seat])}.`,
    "    view = make_view(",
    ...given.map((argument) => `        ${argument},`),
    "    )",
    "    bot = MyBot()  # add an import of your class, such as: from my_bot import MyBot",
    ...(options.length ? ["    bot.rules = view.rules"] : []),
    `    assert ask(bot, view) ${expected}`,
  ].join("\n");
}
