// REST. Paths are relative, so that the console also works under a proxy's prefix.

import { sentence } from "../parts/words.js";

/** Its message is fit to show. `status` is 0 if no answer came. */
export class ApiError extends Error {
  constructor(status, detail) {
    super(sentence(detail));
    this.status = status;
  }
}

/** Without the values that are empty. */
export function queryOf(values) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => (value ?? "") !== ""));
  return query.size ? `?${query}` : "";
}

export class Api {
  #token;
  #onRefused;

  constructor(token, onRefused) {
    this.#token = token;
    this.#onRefused = onRefused;
  }

  get(path, query = {}, signal = null) {
    return this.#request(path + queryOf(query), { signal }, (response) => response.json());
  }

  /** The items of a list's pages. */
  async all(path, query = {}, signal = null, maxPages = Infinity) {
    const items = [];
    let cursor = "";
    for (let pages = 0; cursor !== null && pages < maxPages; pages++) {
      const page = await this.get(path, { ...query, limit: 1000, cursor }, signal);
      items.push(...page.items);
      cursor = page.next_cursor;
    }
    return items;
  }

  blob(path, query, signal = null) {
    return this.#request(path + queryOf(query), { signal }, (response) => response.blob());
  }

  send(method, path, body, signal = null) {
    const read = (response) => (method === "DELETE" ? null : response.json());
    return this.#request(path, { method, body: JSON.stringify(body), signal }, read);
  }

  async #request(path, options, read) {
    const headers = { Authorization: `Bearer ${this.#token}`, "Content-Type": "application/json" };
    let response;
    try {
      response = await fetch(`v1/${path}`, { ...options, headers });
      if (response.ok) return await read(response);
    } catch {
      throw new ApiError(0, "the service does not answer");
    }
    if (response.status === 401) this.#onRefused();
    const problem = await response.json().catch(() => ({})); // a proxy's own errors are not JSON
    throw new ApiError(response.status, problem.detail ?? `the service answered with status ${response.status}`);
  }
}
