// A slow form says that it is working, and cannot be sent twice.

for (const form of document.querySelectorAll("form[data-busy]")) {
  const button = form.querySelector("button");
  const label = button.textContent;
  form.addEventListener("submit", () => {
    // It is about the agent and the step that are typed above, even if Show was not pressed.
    const moment = new URLSearchParams(
      new FormData(document.getElementById("moment") ?? undefined),
    );
    if (moment.size) form.action = `?${moment}${new URL(form.action).hash}`;
    button.disabled = true;
    button.textContent = form.dataset.busy;
  });
  // The back button may bring the page out of a cache just as it was left.
  window.addEventListener("pageshow", () => {
    button.disabled = false;
    button.textContent = label;
  });
}
