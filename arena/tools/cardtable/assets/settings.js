// What this browser remembers from one visit to the next. It may be set to remember nothing.

function remembered(key) {
  try {
    return localStorage.getItem(`arena ${location.pathname} ${key}`);
  } catch {
    return null;
  }
}

function remember(key, value) {
  try {
    localStorage.setItem(`arena ${location.pathname} ${key}`, value);
  } catch {}
}

const rememberedTables = () => remembered("tables")?.match(/\S+/g) ?? [];

function rememberTable(id) {
  remember("tables", [...new Set([...rememberedTables(), id])].join(" "));
}

function forgetTable(id) {
  remember("tables", rememberedTables().filter((other) => other !== id).join(" "));
}

// The cards that are picked for a discard, which a reload must not lose.
const rememberPicks = (id, stop, action) => remember("picks", `${id} ${stop} ${action}`);

function rememberedPicks(id, stop) {
  const [pickedId, pickedStop, ...cards] = remembered("picks")?.split(" ") ?? [];
  return pickedId === id && Number(pickedStop) === stop ? cards : [];
}

// The rules are explained until a game has been played through, unless the person says otherwise.
function loadSettings() {
  byId("teaches").checked = (remembered("teaches") ?? String(!remembered("has played"))) === "true";
  byId("lessons").hidden = !byId("teaches").checked;
  byId("pace").value = remembered("pace") ?? "1";
}

byId("teaches").onchange = ({ target }) => {
  remember("teaches", target.checked);
  byId("lessons").hidden = !target.checked;
};
byId("pace").onchange = ({ target }) => remember("pace", target.value);

const paced = (ms) => ms * Number(byId("pace").value);
