// What every page does: live refresh, dialogs, menus and error toasts.
import "./drawer.js";
import { isFailedRefresh } from "./refresh.js";
import { announce, connect, followMission, on } from "./socket.js";

const TOAST_MS = 8000;
const TICK_MS = 3000;

function toast(text, tone) {
  const notice = Object.assign(document.createElement("div"), { className: `notice ${tone}`, textContent: text });
  document.getElementById("toasts").replaceChildren(notice);
  setTimeout(() => notice.remove(), TOAST_MS);
}

on("toast", ({ detail }) => toast(detail.text, detail.tone));
on("htmx:sendError", ({ detail }) => {
  if (detail.requestConfig.verb !== "get") toast("Hydra cannot be reached. Check that it is running.", "bad");
});
on("htmx:responseError", ({ detail }) => {
  if (isFailedRefresh(detail) || detail.xhr.getResponseHeader("HX-Trigger")) return;
  toast(`That did not work (${detail.xhr.status}). Reload and try again.`, "bad");
});

on("htmx:afterSwap", ({ target }) => target.matches("dialog:not([open])") && target.showModal());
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

// On a phone the navigation is one row, which scrolls.
const current = document.querySelector(".nav [aria-current]");
if (current) current.parentElement.scrollLeft = current.offsetLeft - (innerWidth - current.offsetWidth) / 2;

// Only now has every module of the page added its listeners.
document.addEventListener("DOMContentLoaded", () => {
  if (!document.querySelector(".shell")) return; // nobody is signed in
  connect(() => "/ws/missions/", (message) => announce("missions", message));
  setInterval(announce, TICK_MS, "tick");
  for (const { dataset } of document.querySelectorAll("[data-follow]")) followMission(dataset.follow, Number(dataset.after));
});
