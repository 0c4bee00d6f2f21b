// Shows what an empty field means for the chosen service, and suggests a name for a new provider.
const presets = JSON.parse(document.getElementById("presets").textContent);
const input = (name) => document.getElementById(`id_${name}`);
const isNew = location.pathname.endsWith("/add/");

function showPreset() {
  for (const [name, usual] of Object.entries(presets[input("preset")?.value] ?? {})) input(name).placeholder = usual;
}

showPreset();
input("preset")?.addEventListener("change", ({ target }) => {
  showPreset();
  if (isNew && (!input("name").value || input("name").value in presets)) input("name").value = target.value;
});
