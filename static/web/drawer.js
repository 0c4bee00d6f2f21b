// The drawer of one agent: its reply as it streams, and its steps as they are stored.
import { announce, connect, on } from "./socket.js";

const drawer = document.getElementById("drawer");
let stream = null;

export function openDrawer(url) {
  htmx.ajax("GET", url, { source: drawer, target: drawer, swap: "innerHTML" });
}

function showStream() {
  const element = document.getElementById("stream");
  // Text for a step that the transcript already holds would show twice.
  if (element) element.textContent = stream.steps >= Number(element.dataset.steps) ? stream.text : "";
}

/** Keeps a socket open for as long as the drawer shows a run that is at work. */
function followShownRun() {
  const path = drawer.open ? document.getElementById("stream")?.dataset.socket : undefined;
  if (path !== stream?.path) {
    stream?.close();
    const onMessage = (message) => {
      Object.assign(stream, message);
      showStream();
    };
    stream = path ? { path, text: "", steps: 0, close: connect(() => path, onMessage) } : null;
  }
  if (stream) showStream();
}

on("htmx:afterSettle", followShownRun);
drawer.addEventListener("close", followShownRun);

on("click", ({ target }) => {
  const opener = target.closest("[data-agent]");
  if (opener) openDrawer(opener.dataset.agent);
});

on("hydra:progress", ({ detail: { swarm, cells } }) => {
  const shown = document.getElementById("agent")?.dataset;
  if (Number(shown?.swarm) === swarm && cells.some(([position]) => position === Number(shown.position))) announce("agent");
});

// The agent may have moved on while the drawer was being fetched.
drawer.addEventListener("htmx:afterSettle", ({ target }) => target === drawer && announce("agent"));
