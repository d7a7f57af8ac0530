// The faults of the open page, into which axe has been loaded. It leaves the page in pieces.
async () => {
  const [faults, root] = [[], document.documentElement];
  if (root.scrollWidth > root.clientWidth) faults.push("wider than the window");
  if (document.querySelector(".top nav a + a") && !document.querySelector(".top [aria-current]"))
    faults.push("no section is marked in the top bar");

  const controls = [...document.querySelectorAll("a[href], button, input, select, textarea, summary, [tabindex='0']")];
  const kind = (each) => [each.tagName, each.className, each.parentNode.className].join();
  for (const control of new Map(controls.map((each) => [kind(each), each])).values()) {
    control.focus({ preventScroll: true });
    if (document.activeElement === control && getComputedStyle(control).outlineStyle === "none")
      faults.push(`no focus ring: ${control.outerHTML}`);
  }

  // axe's time goes with the number of elements, so siblings that differ from an earlier one only in their text go.
  const shape = (each) => `${each.tagName}.${each.getAttribute("class")}(${[...new Set([...each.children].map(shape))]})`;
  for (const list of document.querySelectorAll("tbody, select, code, #api div, :has(> .relation, > .report-table, > .model)")) {
    const seen = new Set();
    for (const child of [...list.children]) if (seen.size === seen.add(shape(child)).size) child.remove();
  }

  const exclude = location.pathname.endsWith("/people/") ? [] : [".top"]; // it is the same on every page
  for (const [theme, runOnly] of [["light", ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]], ["dark", ["color-contrast"]]]) {
    root.dataset.theme = theme;
    const { violations } = await axe.run({ exclude }, { runOnly, resultTypes: ["violations"], preload: false, selectors: false });
    for (const { id, impact, nodes } of violations)
      if (impact === "serious" || impact === "critical") faults.push(`${id} (${theme}): ${nodes[0].html}`);
  }
  return faults;
};
