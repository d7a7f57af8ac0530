/** A report's folded sections: a link opens what it points to, and Back or a reload finds them as they were. */

const folds = /** @type {HTMLDetailsElement[]} */ ([...document.querySelectorAll("main details[id]")]);

/** @param {string} hash */
function reveal(hash) {
  const target = hash.length > 1 && document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!target) return;
  for (const fold of folds) fold.open ||= fold.contains(target);
  target.scrollIntoView();
}

function remember() {
  const open = folds.filter((fold) => fold.open).map(({ id }) => id);
  history.replaceState({ ...history.state, open }, "");
}

/** @type {string[] | undefined} */
const remembered = history.state?.open;
if (remembered) for (const fold of folds) fold.open = remembered.includes(fold.id);
else reveal(location.hash);

addEventListener("hashchange", () => reveal(location.hash));
document.addEventListener("click", ({ target }) => {
  const link = target instanceof Element && target.closest("a");
  if (!link) return;
  // A link to the present hash fires no `hashchange`.
  if (link.getAttribute("href")?.startsWith("#")) reveal(link.hash);
  remember();
});
for (const fold of folds) fold.querySelector("summary")?.addEventListener("click", () => setTimeout(remember));

document.getElementById("unfold")?.addEventListener("click", () => {
  const sections = folds.filter((fold) => fold.matches(".report-section"));
  const open = sections.some((fold) => !fold.open);
  for (const fold of sections) fold.open = open;
  remember();
});
