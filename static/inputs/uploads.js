// The form's two uploads: the files to read, and the file that lists targets.
import { batches, dropped, picked, send, sizeOf } from "./files.js";

const SPREADSHEET = /^[^/]*\.(csv|tsv|xlsx|xlsm|jsonl|ndjson)$/i;
const byId = (id) => document.getElementById(id);

/** Calls `changed(field's name)` after each change. Returns a function that says whether any is under way. */
export function handleUploads(form, changed) {
  const { upload, list_upload: listUpload, source } = form.elements;
  const [problem, progress] = [byId("upload-problem"), byId("upload-progress")];
  let queue = Promise.resolve();
  let waiting = 0;

  function complain({ message }) {
    problem.append(`${message}\n`);
    problem.hidden = false;
  }

  // One at a time, because each change builds on the upload that the last one gave.
  function enqueue(field, change) {
    if (!waiting++) Object.assign(problem, { hidden: true, textContent: "" });
    byId("uploading").hidden = false;
    queue = queue.then(change).catch(complain).then(() => {
      byId("uploading").hidden = !--waiting;
      progress.removeAttribute("value");
      changed(field.name);
    });
  }

  async function store(field, files) {
    const total = sizeOf(files);
    if (files.length > form.dataset.maxFiles || total > form.dataset.maxBytes) {
      const most = `${Number(form.dataset.maxFiles).toLocaleString()} files and ${form.dataset.maxBytes / 1024 ** 3} GB`;
      throw new Error(`An upload holds at most ${most}. Send fewer, or use a workspace.`);
    }
    if (field === listUpload && files.length > 1) throw new Error("A list of targets is one file. Put documents under Files.");
    const ids = [];
    let sent = 0;
    for (const batch of batches(files)) {
      const onProgress = (share) => (progress.value = (sent + share * sizeOf(batch)) / (total || 1));
      await send(form, { files: batch, onProgress }).then((id) => ids.push(id), complain);
      sent += sizeOf(batch);
    }
    if (field === upload && upload.value) ids.unshift(upload.value);
    if (ids.length) field.value = ids.length > 1 ? await send(form, { beside: ids }) : ids[0];
  }

  function add(found) {
    const files = found.filter(({ path }) => !path.split("/").includes(".git"));
    if (!files.length) return;
    const firstAndAlone = files.length === 1 && !upload.value && !listUpload.value && !waiting;
    const isList = source.value === "sheet" || (firstAndAlone && SPREADSHEET.test(files[0].path));
    const field = isList ? listUpload : upload;
    source.value = isList ? "sheet" : "files";
    enqueue(field, () => store(field, files));
  }

  form.addEventListener("change", ({ target }) => {
    if (target.type !== "file") return;
    add(picked(target));
    target.value = "";
  });
  form.addEventListener("click", ({ target }) => {
    const { choose, remove } = target.closest("button")?.dataset ?? {};
    if (choose) byId(choose).click();
    if (remove === undefined) return;
    const field = form.elements[target.closest(".listing").dataset.field];
    enqueue(field, async () => (field.value = remove && (await send(form, { beside: [field.value], without: remove }))));
  });

  // The whole page takes a drop: one that missed would open the file in its place.
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      form.classList.toggle("dragging", name === "dragover");
      if (name === "drop") dropped(event.dataTransfer).then(add, complain);
    });
  }
  return () => waiting > 0;
}
