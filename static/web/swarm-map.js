// <swarm-map>: a cell for each agent of one swarm. It takes a numbered snapshot, then applies deltas,
// and repaints only the cells that changed.
import { PENDING, RUNNING, STATUSES, arrange, describe, paintSquare, paintTile, palette } from "./cells.js";
import { openDrawer } from "./drawer.js";

const NAMES_PER_PAGE = 200;
const RETRY_MS = 1000;
const LINGER_MS = 80; // before the name under the pointer is fetched

const { format: number } = new Intl.NumberFormat("en");

/** Writing the same text again would lay the page out again. */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

class SwarmMap extends HTMLElement {
  dirty = new Set();
  names = new Map(); // by page
  cursor = null;
  held = null; // the deltas that came while a snapshot was on its way

  connectedCallback() {
    this.size = Number(this.dataset.size);
    this.lease = Number(this.dataset.lease);
    this.statuses = new Uint8Array(this.size);
    this.steps = new Uint16Array(this.size);
    this.canvas = this.querySelector("canvas");
    this.pen = this.canvas.getContext("2d");
    this.ring = this.querySelector(".map-ring");
    this.caption = this.querySelector(".map-caption");
    this.hint = this.caption.textContent;
    this.life = new AbortController();
    this.listen();
    this.sizer = new ResizeObserver(() => this.canvas.clientWidth !== this.width && this.layOut());
    this.sizer.observe(this);
    this.layOut();
    this.fetchSnapshot();
  }

  disconnectedCallback() {
    this.life.abort();
    this.sizer.disconnect();
  }

  listen() {
    const on = (target, name, listener) => target.addEventListener(name, listener, { signal: this.life.signal });
    const mine = (handle) => (event) => event.detail.swarm === Number(this.dataset.swarm) && handle(event.detail);
    on(document.body, "hydra:progress", mine((delta) => (this.held ? this.held.push(delta) : this.apply(delta))));
    on(document.body, "hydra:swarm", mine(({ number }) => number > (this.number ?? -1) && this.fetchSnapshot()));
    on(matchMedia("(prefers-color-scheme: dark)"), "change", () => this.layOut());
    on(this.canvas, "pointermove", (event) => this.point(this.under(event)));
    on(this.canvas, "pointerleave", () => this.canvas.matches(":focus-visible") || this.point(null));
    on(this.canvas, "click", (event) => this.open(this.under(event)));
    on(this.canvas, "focus", () => this.point(this.cursor ?? this.opened ?? 0));
    on(this.canvas, "blur", ({ relatedTarget }) => this.contains(relatedTarget) || this.point(null));
    on(this.canvas, "keydown", (event) => this.press(event));
    for (const button of this.querySelectorAll("[data-status]")) {
      on(button, "click", () => this.seek(STATUSES.indexOf(button.dataset.status)));
    }
  }

  async fetchSnapshot() {
    if (this.held) return void (this.stale = true);
    this.held = [];
    let snapshot;
    while (this.isConnected && !snapshot) {
      this.stale = false;
      const headers = this.counts && { "Hydra-Refresh": "urgent" }; // every browser asks at once: see refresh.js
      snapshot = await this.get(this.dataset.cells, headers).catch(() => new Promise((wake) => setTimeout(wake, RETRY_MS)));
    }
    if (!snapshot) return;
    this.number = snapshot.number;
    this.names.set(0, snapshot.names);
    this.statuses.fill(STATUSES.indexOf(snapshot.usual));
    this.steps.fill(0);
    this.counts = STATUSES.map((status) => (status === snapshot.usual ? this.size : 0));
    for (const cell of snapshot.cells) this.set(...cell);
    for (const delta of this.held) this.apply(delta);
    this.held = null;
    this.paint(this.statuses.keys());
    if (this.stale) this.fetchSnapshot();
  }

  async get(url, headers) {
    return (await fetch(url, { signal: this.life.signal, headers })).json();
  }

  set(position, status, step) {
    this.counts[this.statuses[position]]--;
    this.statuses[position] = STATUSES.indexOf(status);
    this.counts[this.statuses[position]]++;
    this.steps[position] = step;
  }

  apply({ number, cells }) {
    if (number <= this.number) return;
    for (const cell of cells) {
      this.set(...cell);
      this.dirty.add(cell[0]);
    }
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.paint(this.dirty);
    });
  }

  layOut() {
    this.width = this.canvas.clientWidth;
    this.grid = arrange(this.size, this.width);
    this.colours = palette(this);
    const height = Math.ceil(Math.ceil(this.size / this.grid.columns) * this.grid.y - this.grid.gap);
    this.canvas.style.height = `${height}px`;
    this.canvas.width = Math.round(this.width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    if (this.counts) this.paint(this.statuses.keys());
  }

  place(position) {
    const { columns, x, y, gap } = this.grid;
    return { x: (position % columns) * x, y: Math.floor(position / columns) * y, width: x - gap, height: y - gap };
  }

  under({ offsetX, offsetY }) {
    const [column, row] = [Math.floor(offsetX / this.grid.x), Math.floor(offsetY / this.grid.y)];
    const position = row * this.grid.columns + column;
    return column >= 0 && row >= 0 && column < this.grid.columns && position < this.size ? position : null;
  }

  label(position) {
    const name = this.names.get(Math.floor(position / NAMES_PER_PAGE))?.[position % NAMES_PER_PAGE];
    return { name: name ?? "…", words: describe(this.statuses[position], this.steps[position], this.lease) };
  }

  paint(positions) {
    for (const position of positions) {
      const place = this.place(position);
      const cell = { status: this.statuses[position], share: Math.min((this.steps[position] + 1) / this.lease, 1) };
      this.pen.clearRect(place.x, place.y, place.width, place.height);
      if (this.grid.tiles) paintTile(this.pen, this.colours, place, { ...cell, ...this.label(position) });
      else paintSquare(this.pen, this.colours, place, cell);
    }
    this.dirty.clear();
    for (const button of this.querySelectorAll("[data-status]")) {
      const count = this.counts[STATUSES.indexOf(button.dataset.status)];
      button.toggleAttribute("hidden", !count);
      write(button.querySelector("b"), number(count));
    }
    const finished = this.size - this.counts[PENDING] - this.counts[RUNNING];
    write(this.querySelector(".map-finished"), `${number(finished)} of ${number(this.size)} finished`);
    this.point(this.cursor);
  }

  /** Rings a cell and says what it is. */
  point(position) {
    this.cursor = position;
    this.ring.toggleAttribute("hidden", position === null);
    let caption = this.hint;
    if (position !== null) {
      const { x, y, width, height } = this.place(position);
      Object.assign(this.ring.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
      const { name, words } = this.label(position);
      caption = `${number(position + 1)} · ${name} · ${words}`;
      this.fetchNames(Math.floor(position / NAMES_PER_PAGE));
    }
    write(this.caption, caption);
  }

  fetchNames(page) {
    if (this.names.has(page) || page === this.wanted) return;
    this.wanted = page;
    clearTimeout(this.lingering);
    this.lingering = setTimeout(async () => {
      const { names } = await this.get(`${this.dataset.cells}names/${page}/`).finally(() => (this.wanted = null));
      this.names.set(page, names);
      this.point(this.cursor);
    }, LINGER_MS);
  }

  seek(status) {
    const next = this.statuses.indexOf(status, (this.sought ?? -1) + 1);
    this.sought = next < 0 ? this.statuses.indexOf(status) : next;
    if (this.sought < 0) return;
    this.point(this.sought);
    this.canvas.focus();
  }

  press(event) {
    const { columns } = this.grid;
    const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, Home: -Infinity, End: Infinity };
    if (event.key in moves) this.point(Math.max(0, Math.min(this.size - 1, this.cursor + moves[event.key])));
    else if (event.key === "Enter" || event.key === " ") this.open(this.cursor);
    else return;
    event.preventDefault();
  }

  open(position) {
    if (position === null) return;
    this.opened = position;
    openDrawer(this.dataset.first.replace(/0\/$/, `${position}/`));
  }
}

customElements.define("swarm-map", SwarmMap);
