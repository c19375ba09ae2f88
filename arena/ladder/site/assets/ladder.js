"use strict";
// Keeps a page live, and uploads without a reload. All that it shows is rendered by the server.
{
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const on = (type, selector, handle) =>
    document.addEventListener(type, (event) => {
      const found = event.target.closest?.(selector);
      if (found) handle(found, event);
    });

  // Puts times in the reader's zone, marks their own row, and applies their search again.
  function decorate() {
    for (const time of all("time")) {
      const style = { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short" };
      time.title = time.dateTime;
      time.textContent = new Date(time.dateTime).toLocaleString(undefined, style);
    }
    document.getElementById(document.querySelector("[data-own]")?.dataset.own)?.classList.add("own");
    for (const box of all(".search")) box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  // What the reader has sorted, opened, chosen or scrolled stays so. Returns what puts it back.
  function remember(old) {
    const sorted = old.querySelector("[aria-sort]");
    const focused = all("a, button, summary", old).indexOf(document.activeElement);
    const scrolled = all(".log, .versus", old).map((box) => box.scrollTop);
    return (fresh) => {
      const heading = sorted && all(".ranking th", fresh)[sorted.cellIndex];
      for (let clicks = 0; heading && heading.ariaSort !== sorted.ariaSort && clicks < 2; clicks++) {
        heading.querySelector("button").click();
      }
      for (const row of all(".ranking tr[id]", old)) {
        const same = document.getElementById(row.id);
        if (row.classList.contains("open")) same?.click();
        if (same && same.cells[0].textContent !== row.cells[0].textContent) same.classList.add("moved");
      }
      for (const { id } of all("details[id][open]", old)) document.getElementById(id)?.setAttribute("open", "");
      for (const { name, checked } of all("[type=checkbox]", old)) {
        const box = fresh.querySelector(`[type=checkbox][name="${name}"]`);
        if (box) box.checked = checked;
      }
      // A choice that is no longer offered stays, to be refused: another would be sent unnoticed.
      for (const { name, value, selectedOptions } of all("select", old)) {
        const menu = fresh.querySelector(`select[name="${name}"]`);
        if (!menu || !selectedOptions.length) continue;
        if (![...menu.options].some((option) => option.value === value)) menu.add(selectedOptions[0]);
        menu.value = value;
      }
      all(".log, .versus", fresh).forEach((box, place) => (box.scrollTop = scrolled[place] ?? 0));
      all("a, button, summary", fresh)[focused]?.focus({ preventScroll: true });
    };
  }

  // Replacing a part would close its open menu, or drop the text that is being copied from it.
  function isInUse(part) {
    const selection = getSelection();
    return Boolean(part.querySelector("select:focus")) || (!selection.isCollapsed && part.contains(selection.anchorNode));
  }

  const sent = new Map(all("[data-live]").map((part) => [part.id, part.outerHTML]));
  const pageId = document.querySelector("meta[name=page-id]")?.content ?? "";
  let etag = "";
  let pressed = false; // a part that went between the press and the release would lose the click
  addEventListener("pointerdown", () => (pressed = true));
  for (const end of ["pointerup", "pointercancel", "contextmenu", "blur"]) addEventListener(end, () => (pressed = false));

  async function refresh() {
    const response = await fetch(location.href, { cache: "no-store", headers: { "If-None-Match": etag, "X-Page-Id": pageId } }).catch(() => null);
    document.getElementById("away").hidden = Boolean(response) && response.status < 500;
    if (!response?.ok) return;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (pressed) return;
    etag = response.headers.get("ETag") ?? "";
    for (const old of all("[data-live]")) {
      const fresh = page.getElementById(old.id);
      if (!fresh || fresh.outerHTML === sent.get(old.id)) continue;
      if (isInUse(old)) {
        etag = "";
        continue;
      }
      sent.set(old.id, fresh.outerHTML);
      const restore = remember(old);
      old.replaceWith(fresh);
      restore(fresh);
    }
    decorate();
  }

  async function stayLive() {
    while (document.querySelector("main [data-live]")) {
      await new Promise((wake) => setTimeout(wake, document.querySelector("[data-waiting]") ? 600 : 2000));
      if (!document.hidden) await refresh().catch(() => {});
    }
  }

  // A folder that was dropped looks like a file, until it is read.
  async function isReadable(file) {
    const reader = file.stream().getReader();
    try {
      await reader.read();
      reader.cancel();
      return true;
    } catch {
      return false;
    }
  }

  // Resolves to what went wrong, if anything did. It is not `fetch`, which tells no progress.
  function send(address, file, bar) {
    return new Promise((resolve) => {
      const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
      const body = new FormData();
      body.append("file", file);
      request.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { max: total, value: loaded });
      request.onerror = () => resolve(`The connection was cut. Unless ${file.name} appears among the versions, send it again.`);
      request.onload = () => resolve(request.status === 202 ? "" : (request.response?.detail ?? `The upload failed with status ${request.status}.`));
      request.open("POST", address);
      request.send(body);
    });
  }

  async function upload(file, box, practice) {
    if (file.size > box.dataset.most) return `${file.name} is over the limit of ${box.dataset.limit} for an upload.`;
    if (!(await isReadable(file))) return `${file.name} cannot be read. If it is a folder, zip it first.`;
    const address = new URL(box.dataset.api, location.href);
    address.searchParams.set("practice", practice);
    return send(address, file, box.querySelector("progress"));
  }

  on("change", ".upload input", async (input) => {
    const [file] = input.files;
    if (!file) return;
    const box = input.closest(".upload");
    const practice = new FormData(input.form).has("practice");
    const show = (sending, problem) => {
      input.disabled = sending;
      box.querySelector("progress").hidden = !sending;
      box.querySelector("progress").removeAttribute("value");
      Object.assign(box.querySelector(".words"), { textContent: problem, hidden: !problem });
    };
    show(true, "");
    const problem = await upload(file, box, practice);
    show(false, problem);
    input.value = "";
    await refresh().catch(() => {});
  });

  // Leaving the page would cut the upload short.
  addEventListener("beforeunload", (event) => document.querySelector(".upload input:disabled") && event.preventDefault());

  // A browser may bring a page back from memory, though its visitor has signed out since.
  addEventListener("pageshow", ({ persisted }) => persisted && document.querySelector("meta[name=page-id], form[method=post]") && location.reload());

  on("click", ".copy button", (button) => {
    const box = button.previousElementSibling;
    if (box.select) box.select();
    else getSelection().selectAllChildren(box);
    // The clipboard's own interface is there only with TLS or on this machine.
    if (navigator.clipboard) navigator.clipboard.writeText(box.value ?? box.textContent).catch(() => {});
    else document.execCommand("copy");
    button.textContent = "Copied";
  });

  // A replay is all that its page has, so the arrow keys go to it at once.
  document.querySelector("arena-viewer")?.focus({ preventScroll: true });

  decorate();
  stayLive();
}
