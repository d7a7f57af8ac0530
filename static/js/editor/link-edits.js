/**
 * Edits of links. Each gives a patch and its line in the history, and changes nothing itself.
 * By the line's first word, `sdrt/rejections.py` tells such a decision from an undo.
 */

import { isUnsettled, linkKey } from "./graph.js";

/** @import { Edit, Link } from "./graph.js" */
/** @import { Outline } from "./outline.js" */

/** @param {Link[]} gone @param {Link[]} added @param {string} summary @returns {Edit} */
const swap = (gone, added, summary) => ({ patch: { remove: { links: gone }, add: { links: added } }, summary });

/** @param {Link} link @param {Partial<Link>} changes @returns {Link} */
function changed(link, changes) {
  const origin = link.origin === "drawn" ? "drawn" : "changed";
  return { ...link, ...changes, origin, bulk: false, unreviewed: false, drawn_by: [] };
}

/** @param {Outline} outline @param {Link} link The suggestion that already says the same, which gives way to it. */
const suggestedTwin = (outline, link) =>
  outline.into(link.target).filter((other) => isUnsettled(other) && linkKey(other) === linkKey(link));

/** @param {Outline} outline @param {Link} link @param {Link} next @param {string} summary */
function replace(outline, link, next, summary) {
  const [twin] = suggestedTwin(outline, next);
  return twin
    ? swap([link, twin], [{ ...twin, origin: "accepted", unreviewed: false }], summary)
    : swap([link], [next], summary);
}

/** @param {Outline} outline @param {Link} link @param {Link} next */
const replaceWith = (outline, link, next) =>
  replace(outline, link, next, `Replaced ${outline.describe(link)} with ${outline.describe(next)}`);

/** @param {Outline} outline @param {Link} link */
export function acceptLink(outline, link) {
  return swap(
    [link],
    [{ ...link, origin: "accepted", bulk: false, unreviewed: false }],
    `Accepted ${outline.describe(link)}`,
  );
}

/** @param {Outline} outline @param {string} source @param {string} target @param {string} type */
export function addLink(outline, source, target, type) {
  /** @type {Link} */
  const link = { source, target, type, origin: "drawn" };
  const [twin] = suggestedTwin(outline, link);
  return twin ? acceptLink(outline, twin) : swap([], [link], `Added ${outline.describe(link)}`);
}

/** @param {Outline} outline @param {Link} link @param {string} type Its own type accepts a suggestion. */
export function relabelLink(outline, link, type) {
  if (type === link.type) return isUnsettled(link) ? acceptLink(outline, link) : swap([], [], "");
  return replace(outline, link, changed(link, { type }), `Relabelled ${outline.describe(link)} as ${type}`);
}

/**
 * Rejects a suggestion and draws a link into the same unit, as one edit.
 * @param {Outline} outline @param {Link} suggestion @param {string} source @param {string} type
 */
export function replaceSuggestion(outline, suggestion, source, type) {
  if (source === suggestion.source) return relabelLink(outline, suggestion, type);
  return replaceWith(outline, suggestion, { source, target: suggestion.target, type, origin: "drawn" });
}

/** @param {Outline} outline @param {Link} link */
export function reverseLink(outline, link) {
  const reversed = changed(link, { source: link.target, target: link.source });
  return replace(outline, link, reversed, `Reversed ${outline.describe(link)}`);
}

/** @param {Outline} outline @param {Link} link */
export function deleteLink(outline, link) {
  return swap([link], [], `${isUnsettled(link) ? "Rejected" : "Deleted"} ${outline.describe(link)}`);
}

/** @param {Outline} outline @param {Link} link @param {Link} alternative */
export function pickAlternative(outline, link, alternative) {
  return replaceWith(outline, link, changed(alternative, {}));
}

/** @param {Outline} outline @param {Link} link A second pass leaves the other types' suggestions alone. */
export const awaitsReview = ({ scheme }, link) => link.origin === "suggested" && !scheme.locksLink(link);

/** @param {Outline} outline @param {number} least */
export function confidentLinks(outline, least) {
  return outline.graph.links.filter((link) => awaitsReview(outline, link) && (link.confidence ?? 0) >= least);
}

/** @param {Outline} outline @param {number} least */
export function acceptAll(outline, least) {
  const links = confidentLinks(outline, least);
  /** @type {Link[]} */
  const accepted = links.map((link) => ({ ...link, origin: "accepted", bulk: true }));
  return swap(links, accepted, `Accepted ${links.length} in bulk, at a confidence of ${least} or more`);
}
