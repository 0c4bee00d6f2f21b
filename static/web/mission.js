import "./lanes.js";
import "./swarm-map.js";

const steer = document.getElementById("steer");

document.body.addEventListener("hydra:connection", ({ detail: state }) => {
  document.getElementById("offline").hidden = state === "open";
});

if (steer) {
  steer.addEventListener("htmx:afterRequest", ({ detail }) => detail.successful && steer.reset());
  document.body.addEventListener("hydra:mission", ({ detail: { status } }) => {
    const live = ["queued", "running", "paused"].includes(status);
    steer.elements.text.placeholder = live ? "Steer the parent…" : "Ask a follow-up…";
  });
}
