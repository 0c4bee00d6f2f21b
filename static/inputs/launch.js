// The launch page: its live preview, its column editor and its draft.
import { forgetDraft, restoreDraft, saveDraft } from "./draft.js";
import { handleUploads } from "./uploads.js";

const PREVIEW_AFTER_MS = 250;
// A change to one of these makes the menus after it meaningless.
const STALE_PICKS = { source: "*", list_upload: "*", pasted: "*", sheet: "[name=header_row], [name=column]", header_row: "[name=column]" };
const GIVES_TARGETS = ["upload", "list_upload", "pasted", "glob"];

const byId = (id) => document.getElementById(id);
const form = byId("launch");
const descriptions = JSON.parse(byId("head-descriptions").textContent);
let timer, launched, previewIsStale;

const addColumn = () => byId("columns").appendChild(byId("new-column").content.firstElementChild.cloneNode(true));
let modeIsChosen = restoreDraft(form, addColumn) ? form.elements.mode.value === "map" || hasTargets() : location.search.includes("like=");

function hasTargets() {
  return GIVES_TARGETS.some((name) => form.elements[name].value.trim());
}

function refresh() {
  byId("head-description").textContent = descriptions[form.elements.head.value];
  byId("preview").dispatchEvent(new Event("preview"));
}

function changed(name) {
  const stale = STALE_PICKS[name];
  if (stale) for (const menu of byId("pick").querySelectorAll(stale)) menu.disabled = true;
  modeIsChosen ||= name === "mode";
  if (!modeIsChosen && GIVES_TARGETS.includes(name)) form.elements.mode.value = hasTargets() ? "map" : "run";
  byId("refusal").replaceChildren();
  if (name === "goal") return;
  previewIsStale = true;
  clearTimeout(timer);
  timer = setTimeout(refresh, PREVIEW_AFTER_MS);
}

const isUploading = handleUploads(form, changed);

form.addEventListener("input", ({ target }) => target.name && changed(target.name));
form.addEventListener("click", ({ target }) => {
  if (target.closest("#add-column")) addColumn().querySelector("input").focus();
  if (target.closest("[data-remove-column]")) {
    target.closest(".column").remove();
    byId("add-column").focus();
    changed("field_name");
  }
});
form.addEventListener("keydown", ({ key, target, ctrlKey, metaKey, isComposing }) => {
  if (key === "Enter" && !ctrlKey && !metaKey && !isComposing && target.matches(".column input")) byId("add-column").click();
});
form.addEventListener("htmx:confirm", (event) => {
  if (event.target !== form || !(launched || isUploading())) return;
  event.preventDefault();
  const notice = { className: "notice info", textContent: "Files are still uploading. Launch once they are in." };
  if (!launched) byId("refusal").replaceChildren(Object.assign(document.createElement("p"), notice));
});
byId("preview").addEventListener("htmx:beforeSend", () => (previewIsStale = false));
form.addEventListener("htmx:beforeOnLoad", (event) => {
  launched ||= event.detail.xhr.getResponseHeader("HX-Redirect");
  if (event.target !== form && previewIsStale) event.preventDefault(); // its menus would undo a change
});
addEventListener("pagehide", () => (launched ? forgetDraft(form) : saveDraft(form)));
addEventListener("beforeunload", (event) => isUploading() && event.preventDefault());
addEventListener("pageshow", () => {
  launched = false;
  byId("more-options").open ||= [...byId("more-options").querySelectorAll("input, select")].some(isFilled);
  refresh();
});

function isFilled(control) {
  return ["radio", "checkbox"].includes(control.type) ? control.checked : control.value;
}
