// Getting files from a drop or a picker, and sending them. Each is a {path, file}.
const BATCH_FILES = 500; // so that progress shows, and a refused file holds up few others
const BATCH_BYTES = 32 * 1024 ** 2;

export const picked = (input) => [...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

/** Call it during the drop event, after which the browser empties `transfer`. */
export async function dropped(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const walks = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? walk(entry) : [{ path: file.name, file }];
  });
  return (await Promise.all(walks)).flat();
}

async function walk(entry) {
  if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await new Promise(entry.file.bind(entry)) }];
  if (entry.name === ".git") return [];
  const reader = entry.createReader();
  const children = [];
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) children.push(...some);
  return (await Promise.all(children.map(walk))).flat();
}

export const sizeOf = (files) => files.reduce((sum, { file }) => sum + file.size, 0);

/** A zip travels alone, so that if it is refused nothing else is. */
export function* batches(files) {
  let batch = [];
  for (const entry of files) {
    if (/^[^/]*\.zip$/i.test(entry.path)) yield [entry];
    else if (batch.push(entry) === BATCH_FILES || sizeOf(batch) > BATCH_BYTES) yield batch.splice(0);
  }
  if (batch.length) yield batch;
}

/** Resolves to the new upload's id. */
export function send(form, { files = [], beside = [], without = "", onProgress = () => {} }) {
  const body = new FormData();
  body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  body.set("beside", beside.join(" "));
  body.set("without", without);
  for (const { path, file } of files) {
    body.append("path", path);
    body.append("file", file, "file");
  }
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    const which = files.length ? `${files[0].path}${files.length > 1 ? ` and ${files.length - 1} more` : ""}` : "That";
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => {
      if (request.response?.id) resolve(request.response.id);
      else if (!request.response?.error) reject(new Error(`${which} did not arrive. Check that Hydra is running and you are signed in, then try again.`));
      else reject(new Error(request.response.error + (files.length > 1 ? ` Not uploaded: ${which}.` : "")));
    };
    request.open("POST", form.dataset.uploadUrl);
    request.send(body);
  });
}
