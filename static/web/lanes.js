// The lane and rate gauges, which progress events bring up to date.
import { on } from "./socket.js";

const GAP_MS = 500; // figures that change faster cannot be read

const card = document.getElementById("lanes");
const { models, gauges, active } = JSON.parse(document.getElementById("gauges").textContent);
const [whole, short] = [{}, { notation: "compact", minimumFractionDigits: 1, maximumFractionDigits: 1 }].map((style) => new Intl.NumberFormat("en", style));
const compact = (count) => (count < 1e6 ? whole : short).format(count);
let live = active;
let latest = gauges;
let timer = null;

function setGauge(name, text, used, limit) {
  const gauge = card.querySelector(`[data-gauge="${name}"]`);
  gauge.querySelector(".num").textContent = text;
  Object.assign(gauge.querySelector("progress"), { hidden: !text || !limit, max: limit || 1, value: used || 0 });
  return gauge;
}

function show() {
  timer = null;
  // The parent's model is listed first, and that of its micro-agents, if it differs, last.
  const of = (model) => (live ? latest.find((gauge) => gauge.model === model) : undefined);
  const heavy = of(models.at(-1));
  for (const [name, lane] of Object.entries({ heavy: heavy?.heavy, fast: of(models[0])?.fast })) {
    const waiting = lane?.waiting ? `, ${compact(lane.waiting)} waiting` : "";
    setGauge(name, lane ? `${compact(lane.busy)} of ${compact(lane.size)}${waiting}` : "", lane?.busy, lane?.size);
  }
  for (const name of ["rpm", "tpm"]) {
    const [used, limit] = [Math.round(heavy?.[name] ?? 0), heavy?.[`${name}_limit`]];
    setGauge(name, limit ? `${compact(used)} of ${compact(limit)}` : compact(used), used, limit).hidden = !heavy;
  }
  document.getElementById("throttled").hidden = !heavy?.throttled;
}

show();
on("hydra:progress", ({ detail }) => {
  latest = detail.gauges;
  timer ??= setTimeout(show, GAP_MS);
});
on("hydra:mission", ({ detail: { status } }) => {
  live = status === "queued" || status === "running";
  if (!live) show();
});
