"use strict";
// Keeps a page live, and uploads without a reload. All that it shows is rendered by the server.
{
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const on = (type, selector, handle) =>
    document.addEventListener(type, (event) => {
      const found = event.target.closest?.(selector);
      if (found) handle(found, event);
    });

  function finish() {
    for (const time of all("time")) {
      const style = { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit" };
      time.title = time.dateTime;
      time.textContent = new Date(time.dateTime).toLocaleString(undefined, style);
    }
    document.getElementById(document.querySelector("[data-own]")?.dataset.own)?.classList.add("own");
    for (const box of all(".search")) box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  // What the reader has sorted or opened stays so, and a row that changes its place lights up.
  function carryOver(old, fresh) {
    const sorted = old.querySelector("[aria-sort]");
    const heading = sorted && all(".ranking th", fresh)[sorted.cellIndex];
    for (let clicks = 0; heading && heading.ariaSort !== sorted.ariaSort && clicks < 2; clicks++) {
      heading.querySelector("button").click();
    }
    for (const row of all(".ranking tr[id]", old)) {
      const same = document.getElementById(row.id);
      if (row.classList.contains("open")) same?.click();
      if (same && same.cells[0].textContent !== row.cells[0].textContent) same.classList.add("moved");
    }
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
      sent.set(old.id, fresh.outerHTML);
      const focused = all("a, button", old).indexOf(document.activeElement);
      old.replaceWith(fresh);
      carryOver(old, fresh);
      all("a, button", fresh)[focused]?.focus({ preventScroll: true });
    }
    finish();
  }

  async function stayLive() {
    while (document.querySelector("main [data-live]")) {
      await new Promise((wake) => setTimeout(wake, document.querySelector("[data-waiting]") ? 600 : 2000));
      if (!document.hidden) await refresh().catch(() => {});
    }
  }

  on("change", ".upload input", (input) => {
    const { form, files: [file] } = input;
    const [bar, problem] = [form.querySelector("progress"), form.querySelector(".words")];
    const end = (words) => {
      Object.assign(problem, { textContent: words, hidden: !words });
      bar.hidden = true;
      form.reset();
    };
    if (!file) return;
    if (file.size > form.dataset.most) return end(`${file.name} is over the limit of ${form.dataset.limit} for an upload.`);
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" }); // fetch tells no progress
    request.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { max: total, value: loaded, hidden: false });
    request.onerror = () => end("The upload did not arrive. A folder must be zipped first.");
    request.onload = () => {
      end(request.status === 202 ? "" : (request.response?.detail ?? `The upload failed with status ${request.status}.`));
      refresh();
    };
    request.open("POST", form.action);
    request.send(new FormData(form));
  });

  // A browser may bring a page back from memory, though its visitor has signed out since.
  addEventListener("pageshow", ({ persisted }) => persisted && document.querySelector("meta[name=page-id], form[method=post]") && location.reload());

  on("click", ".copy button", (button) => {
    const box = button.previousElementSibling;
    box.select();
    // The clipboard's own interface is there only with TLS or on this machine.
    if (navigator.clipboard) navigator.clipboard.writeText(box.value).catch(() => {});
    else document.execCommand("copy");
    button.textContent = "Copied";
  });

  finish();
  stayLive();
}
