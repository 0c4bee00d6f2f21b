// How the swarm map is laid out and painted: named tiles for a few agents, and ever smaller squares for more.
export const STATUSES = ["pending", "running", "success", "incomplete", "failed", "cancelled"];
export const [PENDING, RUNNING, SUCCESS] = STATUSES.keys();

const WORDS = STATUSES.map((status) => status[0].toUpperCase() + status.slice(1));
const MOST_TILE_ROWS = 7;
const TILE = { narrowest: 148, height: 48, gap: 6 };
const SQUARE = { largest: 24, smallestWithMark: 10, tallestMap: 320 };
const TONES = ["idle", "info", "good", "warn", "bad", "idle"];

// On a grid of 16.
const MARKS = ["", "", "M4.6 8.3l2.3 2.3 4.5-5", "M8 4.4v4.4M8 11.5v.1", "M5.2 5.2l5.6 5.6M10.8 5.2l-5.6 5.6", "M5 8h6"].map(
  (path) => new Path2D(path),
);

export function describe(status, step, lease) {
  if (status === RUNNING) return `Step ${Math.min(step + 1, lease)} of ${lease}`;
  return status !== PENDING && step ? `${WORDS[status]} · ${step} step${step === 1 ? "" : "s"}` : WORDS[status];
}

/** Columns and the pitch of a cell, in CSS pixels. Small squares fall on whole device pixels, so they stay crisp. */
export function arrange(size, width) {
  const across = Math.max(1, Math.floor((width + TILE.gap) / (TILE.narrowest + TILE.gap)));
  if (size <= across * MOST_TILE_ROWS) {
    const columns = Math.max(Math.ceil(size / Math.ceil(size / across)), Math.min(across, 3));
    return { tiles: true, columns, x: (width + TILE.gap) / columns, y: TILE.height + TILE.gap, gap: TILE.gap };
  }
  const scale = devicePixelRatio;
  const columnsAt = (pixels) => Math.max(1, Math.floor((width * scale) / pixels));
  let pixels = Math.round(SQUARE.largest * scale);
  while (pixels > 2 && (Math.ceil(size / columnsAt(pixels)) * pixels) / scale > SQUARE.tallestMap) pixels--;
  const gap = pixels < 4 ? 0 : Math.max(1, Math.round(pixels / 8));
  return { tiles: false, columns: columnsAt(pixels), x: pixels / scale, y: pixels / scale, gap: gap / scale };
}

/** The theme's colours. A canvas cannot resolve light-dark(), so an element does it. */
export function palette(host) {
  const probe = host.appendChild(document.createElement("i"));
  const colour = (name, tone = "") => {
    probe.className = tone;
    probe.style.color = `var(--${name})`;
    return getComputedStyle(probe).color;
  };
  const colours = {
    ...Object.fromEntries(["text", "muted", "hover", "on-accent"].map((name) => [name, colour(name)])),
    fill: TONES.map((tone) => colour("tone-fill", tone)),
    soft: TONES.map((tone) => colour("tone-soft", tone)),
    font: getComputedStyle(host).fontFamily,
  };
  probe.remove();
  return colours;
}

function box(pen, colour, x, y, width, height, radius) {
  pen.fillStyle = colour;
  if (radius < 1.5) return pen.fillRect(x, y, width, height);
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
}

/** A running agent's square fills from the bottom as it uses its lease; a finished one's carries a mark. */
export function paintSquare(pen, colours, { x, y, width: side }, { status, share }) {
  const radius = side / 4.5;
  if (status === RUNNING) {
    pen.globalAlpha = side < SQUARE.smallestWithMark ? 0.7 : 0.45;
    box(pen, colours.fill[status], x, y, side, side, radius);
    pen.globalAlpha = 1;
    return box(pen, colours.fill[status], x, y + side * (1 - share), side, side * share, radius);
  }
  const marked = side >= SQUARE.smallestWithMark;
  // With no room for marks, successes are pale, so that trouble stands out by lightness as well as by hue.
  if (!marked && status === SUCCESS) pen.globalAlpha = side < 3 ? 0.4 : 0.6;
  box(pen, status === PENDING ? colours.hover : colours.fill[status], x, y, side, side, radius);
  pen.globalAlpha = 1;
  if (!marked || status === PENDING) return;
  pen.save();
  pen.transform(side / 16, 0, 0, side / 16, x, y);
  Object.assign(pen, { strokeStyle: colours["on-accent"], lineWidth: 1.7, lineCap: "round", lineJoin: "round" });
  pen.stroke(MARKS[status]);
  pen.restore();
}

function paintDial(pen, colours, x, y, share) {
  Object.assign(pen, { strokeStyle: colours.fill[share ? RUNNING : PENDING], lineWidth: 2.5 });
  for (const [alpha, turns] of [[share ? 0.25 : 0.6, 1], [1, share]]) {
    pen.globalAlpha = alpha;
    pen.beginPath();
    pen.arc(x, y, 7, -Math.PI / 2, (2 * turns - 0.5) * Math.PI);
    pen.stroke();
  }
}

export function paintTile(pen, colours, { x, y, width, height }, cell) {
  box(pen, colours.soft[cell.status === SUCCESS ? PENDING : cell.status], x, y, width, height, 7);
  if (cell.status <= RUNNING) paintDial(pen, colours, x + 19, y + 24, cell.status === RUNNING ? cell.share : 0);
  else paintSquare(pen, colours, { x: x + 10, y: y + 15, width: 18 }, cell);
  pen.font = `500 12px ${colours.font}`;
  pen.fillStyle = colours.text;
  pen.fillText(shorten(pen, cell.name, width - 44), x + 37, y + 21);
  pen.font = `11px ${colours.font}`;
  pen.fillStyle = colours.muted;
  pen.fillText(cell.words, x + 37, y + 36);
}

/** Drops a file’s folders and extension first, then the middle: names in one list mostly differ at their ends. */
function shorten(pen, name, room) {
  const fits = (text) => pen.measureText(text).width <= room;
  if (fits(name)) return name;
  const letters = [...(name.match(/^(?:[^:]*\/)?([^/:]+)\.\w{1,4}$/)?.[1] ?? name)];
  let text = letters.join("");
  for (let kept = Math.min(letters.length, 60); kept > 4 && !fits(text); kept--) {
    const tail = Math.floor(kept / 3);
    text = `${letters.slice(0, kept - tail).join("")}…${letters.slice(-tail).join("")}`;
  }
  return text;
}
