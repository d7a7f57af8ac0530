/** Marked words, as the server has them (`annotator.rubrics.spans`). Every offset counts code points. */

/** @typedef {{start: number, end: number}} Stretch `end` is the first code point after it. */
/** @typedef {Stretch & {label: string}} Span */

/** Scripts that put no spaces between words, where a browser can only guess at them. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/** @param {string} written As in `4-9 Colour`. @returns {Span} */
export function readSpan(written) {
  const [, start, end, label] = /^(\d+)-(\d+) (.+)$/s.exec(written) ?? [];
  return { start: Number(start), end: Number(end), label };
}

/** @param {Span} span */
export const spellSpan = ({ start, end, label }) => `${start}-${end} ${label}`;

/** @param {Stretch} a @param {Stretch} b */
export const overlap = (a, b) => a.start < b.end && b.start < a.end;

/** @param {string} text @param {Stretch} stretch */
export const quote = (text, { start, end }) => [...text].slice(start, end).join("");

/** @param {string} text @param {"word" | "grapheme"} granularity */
const segments = (text, granularity) =>
  Array.from(new Intl.Segmenter("en", { granularity }).segment(text), ({ segment }) => segment);

/** What can be chosen: each word, emoji and mark of punctuation, or each character of unspaced text. @param {string} text */
export function wordsOf(text) {
  const parts = segments(text, "word").flatMap((word) => (UNSPACED.test(word) ? segments(word, "grapheme") : word));
  /** @type {Stretch[]} */
  const words = [];
  let start = 0;
  for (const part of parts) {
    const end = start + [...part].length;
    if (part.trim()) words.push({ start, end });
    start = end;
  }
  return words;
}
