/** Sending a form's fields while the page stays as it is, so that a refusal loses nothing. */

import { csrfToken } from "./lib/api.js";

/**
 * @param {string} url
 * @param {FormData} body
 * @returns {Promise<any>} The server's JSON. If the work was not done, it has a `message`.
 */
export async function postForm(url, body) {
  body.set("shown_to", document.body.dataset.person ?? "");
  const request = { method: "POST", body, headers: { "X-CSRFToken": csrfToken() } };
  const response = await fetch(url, { ...request, redirect: "manual" }).catch(() => null);
  if (!response) return { message: "The server cannot be reached. All that you typed is still here, so try again." };
  const advice = "You may have been signed out, or this may have changed. Open the page in a new tab to see.";
  return response.json().catch(() => ({ message: `The server did not take this. ${advice}` }));
}
