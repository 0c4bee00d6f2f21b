// Sockets that come back by themselves, and the DOM events that they raise.
const REFUSED = 4403;
const LONGEST_WAIT_MS = 4000;

export const on = (name, listener) => document.body.addEventListener(name, listener);

/** Raises `hydra:<kind>` on the body, and refreshes the fragments that follow that kind. */
export function announce(kind, detail) {
  document.body.dispatchEvent(new CustomEvent(`hydra:${kind}`, { detail }));
  document.body.dispatchEvent(new CustomEvent("hydra", { detail: kind }));
}

/** Keeps a socket open to `path()`, and returns a function that closes it for good. */
export function connect(path, onMessage, onState = () => {}) {
  let socket;
  let timer;
  let failures = 0;
  function open() {
    socket = new WebSocket(location.origin.replace("http", "ws") + path());
    socket.onopen = () => onState("open");
    socket.onmessage = ({ data }) => {
      failures = 0;
      onMessage(JSON.parse(data));
    };
    socket.onclose = ({ code }) => {
      onState(code === REFUSED ? "refused" : "lost");
      if (code !== REFUSED) timer = setTimeout(open, Math.min(250 * 2 ** failures++, LONGEST_WAIT_MS));
    };
  }
  open();
  return () => {
    clearTimeout(timer);
    socket.onclose = socket.onmessage = null;
    socket.close();
  };
}

/** Announces each event of a mission after number `after`, once and in order, however often the socket drops. */
export function followMission(id, after) {
  connect(
    () => `/ws/missions/${id}/?after=${after}`,
    ({ events, behind }) => {
      if (behind) location.reload();
      for (const event of events) {
        after = event.number;
        announce(event.kind, { ...event.data, mission: id, number: event.number, at: event.at });
      }
    },
    (state) => (state === "refused" ? location.reload() : announce("connection", state)),
  );
}
