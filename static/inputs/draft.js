// What was entered survives a reload, a visit to another page, or signing in again.
const NOT_KEPT = ["csrfmiddlewaretoken", "nonce"];
const PICKS = ["sheet", "header_row", "column"]; // their menus come with the preview

const keyOf = (form) => `launch:${form.dataset.user}:${location.search}`;

export const forgetDraft = (form) => sessionStorage.removeItem(keyOf(form));

export function saveDraft(form) {
  try {
    sessionStorage.setItem(keyOf(form), JSON.stringify([...new FormData(form)]));
  } catch {
    forgetDraft(form); // too large to keep, and an older one would mislead
  }
}

export function restoreDraft(form, addColumn) {
  const saved = sessionStorage.getItem(keyOf(form));
  if (!saved) return false;
  const draft = new URLSearchParams(JSON.parse(saved));
  form.querySelector("#columns").replaceChildren();
  draft.getAll("field_name").forEach(addColumn);
  for (const name of PICKS) {
    form.querySelector("#pick").append(Object.assign(document.createElement("input"), { type: "hidden", name }));
  }
  const controls = [...form.querySelectorAll("input[name], select, textarea")];
  for (const [name, group] of Map.groupBy(controls, (control) => control.name)) {
    const values = draft.getAll(name);
    if (NOT_KEPT.includes(name)) continue;
    group.forEach((control, index) => {
      if (["radio", "checkbox"].includes(control.type)) control.checked = values.includes(control.value);
      else if (!control.options) control.value = values[index] ?? "";
      else for (const option of control.options) option.selected = control.multiple ? values.includes(option.value) : option.value === values[index];
    });
  }
  return true;
}
