/**
 * Show each question of a questionnaire only while the answer that it depends on is given.
 * @param {HTMLElement} root
 */
export function followConditions(root) {
  const update = () => {
    for (const question of root.querySelectorAll("fieldset")) {
      const { when, is } = question.dataset;
      if (!when) continue;
      const inputs = [...root.querySelectorAll("input")];
      question.hidden = !inputs.some(
        (input) => input.name === when && input.value === is && input.checked && !input.closest("[hidden]"),
      );
    }
  };
  root.addEventListener("change", update);
  update();
  return update;
}
