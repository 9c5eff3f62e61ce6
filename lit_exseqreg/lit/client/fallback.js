// Opens LIT's own page if ours fails while it starts, as it would with a changed version of LIT.
// It imports nothing, so that it runs even if every other script fails.

const watching = new AbortController();

/** @param {unknown} error */
function fallBack(error) {
  watching.abort();
  const reason = error instanceof Error ? error.message : String(error);
  location.replace(`static/stock.html?${new URLSearchParams({layout: "LIT", reason})}`);
}

const {signal} = watching;
addEventListener("error", ({error}) => error && fallBack(error), {signal});
addEventListener("unhandledrejection", ({reason}) => fallBack(reason), {signal});

/** From now on, a failure is reported where it happens. */
export const hasStarted = () => watching.abort();
