/** Runs `action` at once, then at most every `ms`. Unlike htmx's throttle, it never drops the last call. */
export function throttled(ms, action) {
  let last = -Infinity;
  let timer = null;
  return () => {
    timer ??= setTimeout(() => {
      timer = null;
      last = performance.now();
      action();
    }, last + ms - performance.now());
  };
}
