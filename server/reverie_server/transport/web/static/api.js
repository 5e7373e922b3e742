// Calling the service.

const PATIENCE = 2000; // milliseconds of silence, after which the server's health is in doubt

// Not relative to the document, whose address may hold a password, which fetch refuses.
const address = (path) => new URL(path, location.origin + location.pathname);

export const UNREACHABLE = {
  code: "UNAVAILABLE",
  message: "The Reverie server does not answer. This page will carry on as soon as it does.",
};

/** Resolve to the response, or reject with the .proto's Error. `drawing` has the options for drawing layouts. */
export function call(method, { drawing, ...request } = {}, signal = undefined) {
  const path = drawing ? `api/${method}?${new URLSearchParams(drawing)}` : `api/${method}`;
  const headers = { "Content-Type": "application/json" };
  const watch = setInterval(() => dispatchEvent(new Event("silence")), PATIENCE);
  const options = { method: "POST", headers, body: JSON.stringify(request), signal };
  return fetched(path, options).finally(() => clearInterval(watch));
}

/** The server answers this at once however busy it is, so it also tells a slow call from a frozen server. */
export const settings = () => fetched("settings.json", { signal: AbortSignal.timeout(2 * PATIENCE) });

async function fetched(path, options) {
  let response, text;
  try {
    response = await fetch(address(path), options);
    text = await response.text();
  } catch (error) {
    if (error.name !== "AbortError") dispatchEvent(new Event("unreachable"));
    throw UNREACHABLE;
  }
  if (response.ok) return JSON.parse(text);
  throw response.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : { message: text };
}
