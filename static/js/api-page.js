/** The API's reference, drawn by Swagger UI. */

import { csrfToken } from "./lib/api.js";
import { find } from "./lib/dom.js";

const node = find("#api");
const spec = await (await fetch(node.dataset.schema ?? "")).json();

/** @type {any} */ (window).SwaggerUIBundle({
  domNode: node,
  spec: { ...spec, servers: [{ url: location.origin + node.dataset.root?.slice(0, -1) }] },
  validatorUrl: null,
  defaultModelsExpandDepth: -1,
  /** @param {{headers: Record<string, string>}} request */
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, "X-CSRFToken": csrfToken() } }),
});
