// Fetches each fragment anew after the kinds of event named in its data-refresh. Unlike htmx's own throttle, this
// never drops the last event.
import { on } from "./socket.js";

const USUAL_GAP_MS = 1000;
const URGENT_GAP_MS = 100;
const LOOK_AGAIN_MS = 400;
const ROUTINE = ["progress", "clock"]; // these refresh only what is in sight, and the server may pace them

// By URL, because a fragment may replace its own element.
const schedules = new Map();

const isRefresh = ({ triggeringEvent }) => triggeringEvent?.type === "refresh";
const typingIn = (element) => element.contains(document.activeElement) && document.activeElement.matches("input, textarea, select");

/** Whether a refresh found the server away or failing. */
export const isFailedRefresh = ({ requestConfig, xhr }) => isRefresh(requestConfig) && (!xhr.status || xhr.status >= 500);

/** Whether replacing this element would take something out of the person's hands. */
function inUse(element) {
  const selection = getSelection();
  const selecting = !selection.isCollapsed && element.contains(selection.anchorNode);
  return typingIn(element) || selecting || element.matches(".htmx-request, :active, :has(.menu[open], dialog[open])");
}

function isOutOfSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top > innerHeight || bottom < 0;
}

function fetchAnew(url, schedule) {
  const element = document.querySelector(`[data-refresh][hx-get="${CSS.escape(url)}"]`);
  if (!element) return schedules.delete(url);
  const canWait = document.hidden || inUse(element) || (schedule.routine && isOutOfSight(element));
  if (canWait) return plan(url, schedule, performance.now() + (schedule.routine ? LOOK_AGAIN_MS : URGENT_GAP_MS));
  element.dispatchEvent(new CustomEvent("refresh", { detail: schedule.routine ? "routine" : "urgent" }));
  Object.assign(schedule, { asked: performance.now(), due: Infinity, routine: true });
}

function plan(url, schedule, due) {
  clearTimeout(schedule.timer);
  schedule.due = due;
  schedule.timer = setTimeout(fetchAnew, due - performance.now(), url, schedule);
}

function refresh(element, kind) {
  const url = element.getAttribute("hx-get");
  if (!schedules.has(url)) schedules.set(url, { asked: -Infinity, due: Infinity, routine: true });
  const schedule = schedules.get(url);
  schedule.routine &&= ROUTINE.includes(kind);
  const gap = kind === "mission" ? URGENT_GAP_MS : Number(element.dataset.every ?? USUAL_GAP_MS);
  const earliest = schedule.routine ? USUAL_GAP_MS : 0; // since the page was asked for, which was a fetch of everything
  const due = Math.max(schedule.asked + gap, performance.now(), earliest);
  if (due < schedule.due) plan(url, schedule, due);
}

// The server answers these in turn, apart from whatever a person asked for, and many browsers' at once.
on("htmx:configRequest", ({ detail }) => {
  if (isRefresh(detail)) detail.headers["Hydra-Refresh"] = detail.triggeringEvent.detail;
});

// The person may have begun to type or click while the answer was on its way.
on("htmx:beforeSwap", ({ detail }) => {
  const { elt } = detail.requestConfig;
  if (!isRefresh(detail.requestConfig) || !(typingIn(elt) || detail.target.matches(":active"))) return;
  detail.shouldSwap = false;
  refresh(elt);
});

const lastSeen = new Map(); // by kind of event
const askedAt = new WeakMap(); // by request

on("hydra", ({ detail: kind }) => {
  lastSeen.set(kind, performance.now());
  for (const element of document.querySelectorAll(`[data-refresh~="${CSS.escape(kind)}"]`)) {
    refresh(element, kind);
  }
});

// A fragment that has just arrived missed the events that came while it was on its way.
on("htmx:beforeRequest", ({ detail }) => askedAt.set(detail.xhr, performance.now()));
on("htmx:afterSettle", ({ target, detail }) => {
  const missed = (kind) => lastSeen.get(kind) > askedAt.get(detail.xhr);
  for (const element of [target, ...target.querySelectorAll("[data-refresh]")]) {
    for (const kind of element.dataset.refresh?.split(" ").filter(missed) ?? []) refresh(element, kind);
  }
});

// A fetch that failed is owed: the event that asked for it will not come again.
on("htmx:afterRequest", ({ target, detail }) => isFailedRefresh(detail) && refresh(target));

// A refresh leaves each <details id="…"> and each [data-keep-scroll] with an id as the person had it.
const unfolded = new Map();
const scrolled = new Map();
document.addEventListener("scroll", ({ target }) => target.id && scrolled.set(target.id, target.scrollTop), true);
// Read just before the swap: a toggle event comes too late for an element that is replaced at once.
on("htmx:beforeSwap", ({ detail }) => {
  for (const details of detail.target.querySelectorAll("details[id]")) unfolded.set(details.id, details.open);
});
on("htmx:afterSwap", ({ target }) => {
  for (const details of target.querySelectorAll("details[id]")) details.open = unfolded.get(details.id) ?? details.open;
  for (const pane of target.querySelectorAll("[data-keep-scroll]")) pane.scrollTop = scrolled.get(pane.id) ?? 0;
});
