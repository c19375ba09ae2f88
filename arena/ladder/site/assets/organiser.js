"use strict";
// The organiser's forms: their own time zone, and the preview of a roster.
{
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (zone) {
    for (const field of document.querySelectorAll("input[name=zone]")) field.value = zone;
    for (const label of document.querySelectorAll("[data-zone]")) label.textContent = `, in ${zone} unless you name a zone`;
  }

  const invite = document.querySelector("[data-with-file]");
  if (invite) {
    const withoutFile = invite.textContent;
    const file = invite.form.elements.roster;
    file.addEventListener("change", () => {
      invite.textContent = file.files.length ? invite.dataset.withFile : withoutFile;
    });
  }

  // The page is loaded again with the new columns, and the focus goes back to where it was.
  const picks = document.querySelector("[data-send-on-change]");
  if (picks) {
    picks.addEventListener("change", (event) => {
      sessionStorage.setItem("picked", event.target.id);
      for (const button of document.querySelectorAll("button.main")) button.disabled = true;
      picks.submit();
    });
    document.getElementById(sessionStorage.getItem("picked"))?.focus();
    sessionStorage.removeItem("picked");
  }
}
