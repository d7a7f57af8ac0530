import { h, openDialog, toast } from "./dom.js";

/**
 * Browsers allow the clipboard only on HTTPS and localhost. Elsewhere the text is shown, selected.
 * @param {string} text
 */
export async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied.");
  } catch {
    const field = h("input", { value: text, readonly: true, "aria-label": "Text to copy" });
    openDialog("Copy this", field);
    field.select();
  }
}
