// Requests to the server. This file's own address holds the token.
const ROOT = new URL("..", import.meta.url);
const MAX_KEEPALIVE_CHARACTERS = 15000; // a browser finishes only small requests after the tab has closed

export const aceFolder = new URL("ace/", ROOT).href;

// The status is 0 if no server answered.
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  get serverIsGone() {
    return this.status === 0 || this.status === 403;
  }
}

async function request(exercise, path, options) {
  let response, text;
  try {
    response = await fetch(new URL(`exercises/${encodeURIComponent(exercise)}/${path}`, ROOT), options);
    text = await response.text();
  } catch {
    throw new Refusal(0, "The server does not answer.");
  }
  if (!response.ok) throw new Refusal(response.status, text);
  return JSON.parse(text);
}

export function get(exercise, name, query = {}) {
  return request(exercise, `${name}?${new URLSearchParams(query)}`);
}

export function post(exercise, name, values = {}) {
  const body = JSON.stringify(values);
  const keepalive = name === "save" && body.length < MAX_KEEPALIVE_CHARACTERS;
  return request(exercise, name, { method: "POST", body, keepalive });
}
