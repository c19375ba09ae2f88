// Talking to the server.

const RETRY_MS = 1500;

const byId = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

// The server has said no, in words for the person.
class Refusal extends Error {
  constructor(words, status) {
    super(words);
    this.status = status;
  }
}

function notify(words) {
  byId("notice").textContent = words;
  byId("notice").hidden = !words;
}

// The reply and its JSON, or null if the connection failed or only a proxy answered.
async function tryRequest(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  try {
    const reply = await fetch(`api/tables${path}`, { method, headers, body: body && JSON.stringify(body) });
    return { reply, json: await reply.json() };
  } catch {
    return null;
  }
}

// Tries until the server answers. Anything that is asked of an open table may be asked twice.
async function request(method, path, body) {
  let answer = await tryRequest(method, path, body);
  if (!answer && !path) throw new Refusal("The server does not answer. Try again in a moment.");
  while (!answer) {
    notify("The connection is lost. The game will go on when it is back.");
    await sleep(RETRY_MS);
    answer = await tryRequest(method, path, body);
    if (answer) notify("");
  }
  if (!answer.reply.ok) throw new Refusal(answer.json.detail, answer.reply.status);
  return answer.json;
}
