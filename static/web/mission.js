import "./lanes.js";
import { announce, on } from "./socket.js";
import "./swarm-map.js";

const steer = document.getElementById("steer");

on("hydra:connection", ({ detail: state }) => (document.getElementById("offline").hidden = state === "open"));

// Time passes between events too, but only for a mission that is at work.
on("hydra:tick", () => ["queued", "running"].includes(document.getElementById("status").dataset.status) && announce("clock"));

if (steer) {
  steer.addEventListener("htmx:afterRequest", ({ detail }) => detail.successful && steer.reset());
  on("hydra:mission", ({ detail: { status } }) => {
    const live = ["queued", "running", "paused"].includes(status);
    steer.elements.text.placeholder = live ? "Steer the parent…" : "Ask a follow-up…";
  });
}
