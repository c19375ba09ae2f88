// One game at the table: show what has happened, ask the person, tell the server, and repeat.

const STEP_MS = 750;
const TRICK_MS = 1400; // for which a whole trick stays

class TableSession {
  #state;
  #frame = null; // the one that is on the felt
  #framesShown = 0; // of this hand
  #isStopped = false;

  constructor(state) {
    this.#state = state;
  }

  get id() {
    return this.#state.id;
  }

  get isOver() {
    return this.#state.prompt.kind === "over";
  }

  get opponent() {
    return this.#state.opponent;
  }

  // Resolves to the final state when the game is over, or to null if `stop` was called.
  async play() {
    byId("story").replaceChildren();
    // After a reload, what has happened is not acted out again.
    let isActedOut = this.#state.stop === 0 && this.#state.frames[0].hand === 1;
    while (true) {
      await this.#showNewFrames(isActedOut);
      if (this.#isStopped) return null;
      this.#showStop();
      if (this.isOver) return this.#state;
      isActedOut = await this.#move();
    }
  }

  // Asks for a move and sends it. Resolves to false if another tab has moved first.
  async #move() {
    try {
      const action = await this.#ask();
      notify("");
      this.#showWaiting(action);
      this.#state = await request("POST", `/${this.id}/moves`, { stop: this.#state.stop, action });
      return true;
    } catch (error) {
      if (error.status !== 409) throw error;
      this.#state = await request("GET", `/${this.id}`);
      notify(`${error.message} Nothing was played from this one, which is now up to date.`);
      return false;
    }
  }

  stop() {
    this.#isStopped = true;
  }

  #draw(frame, { animated, playable }) {
    const { names, target, seat } = this.#state;
    this.#frame = frame;
    felt.draw(frame, { names, target, near: seat, hidden: 1 - seat, playable, animated: animated && paced(1) > 0 });
  }

  async #showNewFrames(isActedOut) {
    const { frames } = this.#state;
    if (this.#isStopped) return;
    if (frames[0].hand !== this.#frame?.hand) this.#startHand(frames[0].hand);
    for (const frame of frames.slice(this.#framesShown)) {
      if (this.#isStopped) return;
      const isLast = frame === frames.at(-1);
      const told = sentence(`${frame.told}.`, this.#state);
      this.#draw(frame, { animated: isActedOut, playable: isLast });
      this.#framesShown += 1;
      setQuestion();
      const latest = element("div", "latest", told.cloneNode(true));
      latest.setAttribute("aria-hidden", true); // the story is read out
      byId("details").append(latest);
      byId("story").append(told, ...frame.points.map((why) => sentence(`${why}.`, this.#state, "point")));
      byId("story").scrollTop = byId("story").scrollHeight;
      if (isActedOut && !isLast) await sleep(paced(frame.taker === null ? STEP_MS : TRICK_MS));
    }
    if (!felt.querySelector("button")) this.#draw(frames.at(-1), { playable: true }); // nothing was new
  }

  #startHand(number) {
    this.#framesShown = 0;
    felt.replaceChildren();
    byId("story").replaceChildren();
    byId("prints").replaceChildren();
    byId("lessons").replaceChildren();
    byId("hand-number").textContent = `Hand ${number}`;
  }

  #showStop() {
    const state = this.#state;
    const { question, points, words, log } = state.prompt;
    const latest = byId("details").querySelector(".latest");
    setQuestion(...sentence(question, state).childNodes);
    if (points) byId("details").append(...points.map((why) => sentence(`${why}.`, state, "point")));
    else if (latest && state.frames.length > 1 && !this.isOver) byId("details").append(latest);
    if (words) byId("details").append(element("p", "words", element("bdi", "", words)));
    if (log) {
      const printed = byId("details").appendChild(element("pre", "", log));
      printed.scrollTop = printed.scrollHeight; // a traceback comes last
    }
    byId("lessons").replaceChildren(...state.lessons.map((lesson) => sentence(lesson, state)));
    const prints = state.prints.flatMap(({ when, text }) => [sentence(`${when}:`, state), element("pre", "", text)]);
    if (prints.length) byId("prints").replaceChildren(element("h2", "", "What your bot printed"), ...prints);
    byId("leave").hidden = this.isOver;
  }

  #ask() {
    const answered =
      this.#state.prompt.kind === "next"
        ? new Promise((choose) => addButton("Next hand", () => choose("next"), "main"))
        : askForDecision(this.#state, () => request("GET", `/${this.id}/hint?stop=${this.#state.stop}`));
    focusFirstChoice();
    return answered;
  }

  // A card that is played goes to the table at once, while the bot thinks.
  #showWaiting(action) {
    const { seat, prompt } = this.#state;
    const frame = structuredClone(this.#frame);
    if (prompt.kind === "play") {
      frame.held[seat] = frame.held[seat].replace(action, "");
      frame.table = { ...(frame.taker === null && frame.table), [seat]: action };
      frame.taker = null;
    }
    this.#draw(frame, { animated: true });
    setQuestion();
    byId("controls").className = "waiting";
  }
}
