// What every page does: live refresh, dialogs, menus and error toasts.
import { announce, connect, followMission } from "./socket.js";
import { throttled } from "./throttle.js";

const REFRESH_MS = 1000;
const TOAST_MS = 8000;
const refreshers = new WeakMap();

/** Whether replacing this element would take something out of the person's hands. */
function inUse(element) {
  const typing = element.contains(document.activeElement) && document.activeElement.matches("input, textarea, select");
  const selection = getSelection();
  const selecting = !selection.isCollapsed && element.contains(selection.anchorNode);
  return typing || selecting || element.matches(".htmx-request, :active, :has(.menu[open], dialog[open])");
}

function refresh(element) {
  if (!refreshers.has(element)) {
    const fetchAnew = throttled(Number(element.dataset.every ?? REFRESH_MS), () => {
      if (!element.isConnected) return;
      if (document.hidden || inUse(element)) fetchAnew();
      else element.dispatchEvent(new Event("refresh"));
    });
    refreshers.set(element, fetchAnew);
  }
  refreshers.get(element)();
}

function toast(text, tone) {
  const notice = Object.assign(document.createElement("div"), { className: `notice ${tone}`, textContent: text });
  document.getElementById("toasts").replaceChildren(notice);
  setTimeout(() => notice.remove(), TOAST_MS);
}

const on = (name, listener) => document.body.addEventListener(name, listener);

on("hydra", ({ detail: kind }) => document.querySelectorAll(`[data-refresh~="${CSS.escape(kind)}"]`).forEach(refresh));
on("toast", ({ detail }) => toast(detail.text, detail.tone));
on("htmx:sendError", ({ detail }) => {
  if (detail.requestConfig.verb !== "get") toast("Hydra cannot be reached. Check that it is running.", "bad");
});
on("htmx:responseError", ({ detail: { xhr } }) => {
  if (!xhr.getResponseHeader("HX-Trigger")) toast(`That did not work (${xhr.status}). Reload and try again.`, "bad");
});

// A refresh leaves each <details id="…"> as the person had it.
const unfolded = new Map();
document.addEventListener("toggle", ({ target }) => target.id && unfolded.set(target.id, target.open), true);
on("htmx:afterSwap", ({ target }) => {
  for (const details of target.querySelectorAll("details[id]")) details.open = unfolded.get(details.id) ?? details.open;
  if (target.matches("dialog:not([open])")) target.showModal();
});

on("click", ({ target }) => {
  const opener = target.closest("[data-open]");
  if (opener) document.getElementById(opener.dataset.open).showModal();
  target.closest("[data-close]")?.closest("dialog").close();
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(target) || target.closest("a, button")) menu.open = false;
  }
});
on("mousedown", ({ target, x, y }) => {
  if (!target.matches("dialog")) return;
  const { left, right, top, bottom } = target.getBoundingClientRect();
  if (x < left || x > right || y < top || y > bottom) target.close();
});
on("keydown", ({ key, target, ctrlKey, metaKey }) => {
  if (key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
  if (key === "Enter" && (ctrlKey || metaKey)) target.form?.requestSubmit();
});
for (const shared of document.querySelectorAll("#drawer, #dialog")) {
  shared.addEventListener("close", () => shared.open || shared.replaceChildren());
}

if ("signedIn" in document.body.dataset) {
  connect(() => "/ws/missions/", (message) => announce("missions", message));
  for (const { dataset } of document.querySelectorAll("[data-follow]")) followMission(dataset.follow, Number(dataset.after));
}
