/** What a key press is called, on any keyboard layout. */

/** @type {Record<string, string>} What the punctuation keys type on a US keyboard, without Shift and with it. */
const US_PUNCTUATION = {
  Minus: "-_",
  Equal: "=+",
  BracketLeft: "[{",
  BracketRight: "]}",
  Comma: ",<",
  Period: ".>",
  Slash: "/?",
};
const OTHER_SCRIPT = /^(?!\p{Script=Latin})[\p{L}\p{M}]$/u;

/** @type {Record<string, string[]>} Greek and Hebrew have punctuation or an accent in the place of these letters. */
const NO_LETTER = { KeyQ: [";", ":", "/"], KeyW: ["'", "Dead"] };

/**
 * The names that a key press answers to, best first: what it types, and then what it would type on a US keyboard.
 * @param {KeyboardEvent} event
 * @returns {string[]}
 */
export function namesOf(event) {
  const { key, code, shiftKey } = event;
  // AltGr, Ctrl+Alt and a Mac's Option type brackets. All else that they do is the browser's or the system's.
  if (event.altKey || event.getModifierState("AltGraph")) return !event.metaKey && /^[^\w\s]$/.test(key) ? [key] : [];
  const mod = event.ctrlKey || event.metaKey ? "Mod+" : "";
  const held = mod + (shiftKey ? "Shift+" : "");
  const [, row, label] = /^(Key|Digit)(.)$/.exec(code) ?? [];
  if (row === "Key" && (OTHER_SCRIPT.test(key) || NO_LETTER[code]?.includes(key))) return [held + label.toLowerCase()];
  if (/^[a-z]$/i.test(key)) return [held + key.toLowerCase()];
  if (key === " ") return [`${held}Space`];
  if (key.length > 1 && key !== "Dead") return [held + key];
  // AZERTY's digits need Shift. They work without it too, and then all ten must, though one of them types "-".
  if (row === "Digit") return shiftKey ? [mod + key, held + label] : [mod + label, mod + key];
  const american = US_PUNCTUATION[code]?.[Number(shiftKey)];
  return american ? [mod + key, mod + american] : [mod + key];
}
