// After a game: its replay with both hands, and the person's costliest decisions.

const viewer = document.querySelector("#review arena-viewer");

function costlyDecision({ cost, step, told }, state) {
  const button = element("button", "", element("b", "cost", `−${percent(cost)}`), sentence(told, state));
  button.onclick = () => {
    viewer.goBefore(step);
    viewer.scrollIntoView({ block: "nearest" });
    viewer.focus({ preventScroll: true });
  };
  return button;
}

async function fillReview(state, { replay, costliest }) {
  document.querySelector("#review h2").replaceChildren(...sentence(state.prompt.question, state).childNodes);
  byId("about-costs").textContent = costliest.length
    ? "Your costliest decisions, in chance of the game. They are judged from what you could see."
    : "The master finds nothing to improve in your play.";
  byId("costliest").replaceChildren(...costliest.map((decision) => costlyDecision(decision, state)));
  byId("record").href = `api/tables/${state.id}/record`;
  await viewer.show(replay);
}
