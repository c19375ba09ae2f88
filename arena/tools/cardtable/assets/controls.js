// The person's turn: cards to tap, buttons to press, a hint, and keys for them all.

const felt = document.querySelector("#table arena-felt");
const percent = (chance) => `${Math.round(100 * chance)}%`;
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

function sentence(text, state, className = "") {
  return element("p", className, ...sentenceNodes(text, state.names, state.seat));
}

function addButton(label, onclick, className = "") {
  const button = Object.assign(element("button", className, label), { onclick });
  byId("buttons").append(button);
  return button;
}

function setQuestion(...nodes) {
  byId("question").replaceChildren(...nodes);
  byId("details").replaceChildren();
  byId("buttons").replaceChildren();
  byId("controls").className = "";
}

// `values` are the expert's chances by action, once a hint has been asked for.
function markChance(node, action, values) {
  node.querySelector(".odds")?.remove();
  if (values?.[action] === undefined) return;
  const isBest = percent(values[action]) === percent(Math.max(...Object.values(values)));
  node.append(element("span", isBest ? "odds best" : "odds", percent(values[action])));
}

// Each of these sets up one kind of decision, and returns the function that shows a hint for it.
const DECISIONS = {
  choice(state, choose) {
    const { prompt } = state;
    const explain = () => byId("details").replaceChildren(sentence(`First ${prompt.legal.join(" or ")}, with a button.`, state, "refusal"));
    for (const node of felt.nearCards) node.onclick = explain;
    const buttons = prompt.legal.map((action) => addButton(capitalised(action), () => choose(action), "main"));
    return (values) => buttons.forEach((button, index) => markChance(button, prompt.legal[index], values));
  },

  play(state, choose) {
    for (const node of felt.nearCards) {
      const { card } = node.dataset;
      const refusal = state.prompt.refusals[card];
      node.classList.add(refusal ? "illegal" : "legal");
      if (refusal) node.setAttribute("aria-label", `${node.getAttribute("aria-label")}, not allowed`);
      const explain = () => byId("details").replaceChildren(sentence(refusal, state, "refusal"));
      node.onclick = refusal ? explain : () => choose(card);
    }
    return (values) => felt.nearCards.forEach((node) => markChance(node, node.dataset.card, values));
  },

  discard({ prompt }, choose) {
    let values = null;
    const picked = () => felt.nearCards.filter((node) => node.matches("[aria-pressed=true]"));
    const action = () => picked().map((node) => node.dataset.card).join(" ") || "none";
    const confirm = addButton("", () => choose(action()), "main");
    const update = () => {
      const size = picked().length;
      const keepsAll = size === 0 && prompt.legal.includes("none");
      confirm.textContent = keepsAll ? "Keep all" : `Discard ${size || ""}`.trim();
      confirm.disabled = !prompt.legal.includes(action());
      markChance(confirm, action(), values);
    };
    for (const node of felt.nearCards) {
      node.classList.add("pickable");
      node.setAttribute("aria-pressed", false);
      node.onclick = () => {
        node.setAttribute("aria-pressed", !picked().includes(node));
        update();
      };
    }
    update();
    return (given) => {
      values = given;
      update();
    };
  },
};

// The best few choices in words, for a discard, which has too many to mark, and for a screen reader.
function hintInWords(state, values) {
  const { kind } = state.prompt;
  const ranked = Object.keys(values).sort((one, other) => values[other] - values[one]);
  if (kind === "discard") {
    const buttons = ranked.slice(0, 3).map((action) => discardSuggestion(state, action, values));
    return element("div", "suggestions", element("p", "", "The best cards to discard, with your chance of the game by the expert's estimate:"), ...buttons);
  }
  const choices = ranked.map((action) => sentence(`${kind === "play" ? `[${action}]` : action} ${percent(values[action])}`, state));
  return element("div", "hinted", "The figures are your chance of the game, by the expert's estimate.", ...choices);
}

// A button that picks these cards, and no others.
function discardSuggestion(state, action, values) {
  const words = action === "none" ? "keep all" : action.replace(/\S+/g, "[$&]");
  const button = element("button", "", ...sentence(words, state).childNodes);
  markChance(button, action, values);
  button.onclick = () => {
    for (const node of felt.nearCards) {
      if (node.matches("[aria-pressed=true]") !== action.includes(node.dataset.card)) node.click();
    }
  };
  return button;
}

// Resolves to the action that the person chooses. `getHint` fetches the expert's chances.
function askForDecision(state, getHint) {
  return new Promise((choose, fail) => {
    const showHint = DECISIONS[state.prompt.kind](state, choose);
    const hintButton = addButton("Hint", async () => {
      const values = await getHint().catch(fail);
      if (!values || !hintButton.isConnected) return;
      showHint(values);
      byId("details").replaceChildren(hintInWords(state, values));
      hintButton.remove();
      focusFirstChoice();
    });
  });
}

// In the order of the page.
function usableControls() {
  return [...document.querySelectorAll("#table :is(.legal, .illegal, .pickable, #buttons button:enabled)")];
}

function focusFirstChoice() {
  usableControls().find((node) => !node.matches(".illegal"))?.focus({ preventScroll: true });
}

function controlForKey(key) {
  if (/^[1-5]$/.test(key)) return felt.nearCards[key - 1];
  return [...byId("buttons").children].find((button) => button.textContent[0].toLowerCase() === key.toLowerCase());
}

// The second tap of a double tap must not answer the next question, whose button is now under it.
let lastTapped = null;
addEventListener("click", (event) => {
  const button = event.target.closest?.("button");
  if (event.detail === 1) lastTapped = button;
  else if (event.detail > 1 && button && lastTapped && !lastTapped.offsetParent) event.stopPropagation();
}, { capture: true });

addEventListener("keydown", (event) => {
  const isModified = event.altKey || event.ctrlKey || event.metaKey;
  if (byId("table").hidden || isModified || event.target.closest?.("select")) return;
  const controls = usableControls();
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const control = by ? controls.at((controls.indexOf(document.activeElement) + by) % controls.length) : controlForKey(event.key);
  // A key that is held down must not answer the next question too.
  if (event.repeat && !by && (control || event.key === "Enter")) return event.preventDefault();
  if (!controls.includes(control)) return;
  event.preventDefault();
  control.focus();
  if (!by) control.click();
});
