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

// A hint has the master's `choice`, and the expert's `chances` by action.
function markChance(node, action, hint) {
  node.querySelector(".odds")?.remove();
  if (hint?.chances[action] === undefined) return;
  node.append(element("span", action === hint.choice ? "odds best" : "odds", percent(hint.chances[action])));
}

// Each of these sets up one kind of decision, and returns the function that shows a hint for it.
const DECISIONS = {
  choice(state, choose) {
    const { prompt } = state;
    const explain = () => byId("details").replaceChildren(sentence(`First ${prompt.legal.join(" or ")}, with a button.`, state, "refusal"));
    for (const node of felt.nearCards) node.onclick = explain;
    const buttons = prompt.legal.map((action) => addButton(capitalised(action), () => choose(action), "main"));
    return (hint) => buttons.forEach((button, index) => markChance(button, prompt.legal[index], hint));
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
    return (hint) => felt.nearCards.forEach((node) => markChance(node, node.dataset.card, hint));
  },

  discard({ id, stop, prompt }, choose) {
    let hint = null;
    const pickedBefore = rememberedPicks(id, stop);
    const picked = () => felt.nearCards.filter((node) => node.matches("[aria-pressed=true]"));
    const action = () => picked().map((node) => node.dataset.card).join(" ") || "none";
    const confirm = addButton("", () => choose(action()), "main");
    const update = () => {
      const size = picked().length;
      const keepsAll = size === 0 && prompt.legal.includes("none");
      confirm.textContent = keepsAll ? "Keep all" : `Discard ${size || ""}`.trim();
      confirm.disabled = !prompt.legal.includes(action());
      markChance(confirm, action(), hint);
    };
    for (const node of felt.nearCards) {
      node.classList.add("pickable");
      node.setAttribute("aria-pressed", pickedBefore.includes(node.dataset.card));
      node.onclick = () => {
        node.setAttribute("aria-pressed", !picked().includes(node));
        rememberPicks(id, stop, action());
        update();
      };
    }
    update();
    return (given) => {
      hint = given;
      update();
    };
  },
};

// The best few choices in words, for a discard, which has too many to mark, and for a screen reader.
function hintInWords(state, hint) {
  const { kind } = state.prompt;
  const { choice, chances } = hint;
  const others = Object.keys(chances).filter((action) => action !== choice);
  const ranked = [choice, ...others.sort((one, other) => chances[other] - chances[one])];
  if (kind === "discard") {
    const buttons = ranked.slice(0, 3).map((action) => discardSuggestion(state, action, hint));
    return element("div", "suggestions", element("p", "", "The master's discard and two others, with the expert's estimate of your chance:"), ...buttons);
  }
  const choices = ranked.map((action) => sentence(`${kind === "play" ? `[${action}]` : action} ${percent(chances[action])}`, state));
  const advice = sentence(`The master would ${kind === "play" ? `play [${choice}]` : choice}. The figures are the expert's estimate of your chance.`, state);
  return element("div", "hinted", ...advice.childNodes, ...choices);
}

// A button that picks these cards, and no others.
function discardSuggestion(state, action, hint) {
  const words = action === "none" ? "keep all" : action.replace(/\S+/g, "[$&]");
  const button = element("button", "", ...sentence(words, state).childNodes);
  markChance(button, action, hint);
  button.onclick = () => {
    for (const node of felt.nearCards) {
      if (node.matches("[aria-pressed=true]") !== action.includes(node.dataset.card)) node.click();
    }
  };
  return button;
}

// Resolves to the action that the person chooses. `getHint` fetches a hint.
function askForDecision(state, getHint) {
  return new Promise((choose, fail) => {
    const showHint = DECISIONS[state.prompt.kind](state, choose);
    const hintButton = addButton("Hint", async () => {
      const hint = await getHint().catch(fail);
      if (!hint || !hintButton.isConnected) return;
      showHint(hint);
      byId("details").replaceChildren(hintInWords(state, hint));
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
  if (byId("table").hidden || isModified) return;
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

// A setting gives the focus back, or Enter would go to it and not to the game.
document.querySelector(".settings").addEventListener("change", focusFirstChoice);
