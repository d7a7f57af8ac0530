"""Shortcuts on keyboards that are not American. Each press is a physical key, what is held, and what it then types."""

import pytest

pytest_plugins = ["tests.browser.bare_page"]

BOUND = [*"1234567890qwazm[]{},.<>/+-", "Shift+g", "Shift+w", "Shift+2", "Mod+z", "Mod+y", "Enter"]
# The browser's protocol has no way to hold AltGr, so the page makes the events.
PRESS = """async ([keys, presses]) => {
  let ran;
  (await import("/js/lib/keys.js")).bindKeys("All", [{ keys, label: "", run: (key) => (ran = key) }]);
  return presses.map(([chord, key]) => {
    const [code, ...held] = chord.split("+").reverse();
    const flags = { Shift: "shiftKey", Ctrl: "ctrlKey", Alt: "altKey", AltGr: "modifierAltGraph" };
    ran = null;
    const modifiers = Object.fromEntries(held.map((name) => [flags[name], true]));
    document.body.dispatchEvent(new KeyboardEvent("keydown", { code, key, bubbles: true, ...modifiers }));
    const list = document.querySelector("dialog");
    list?.remove();
    return list ? "?" : ran;
  });
}"""

LAYOUTS = {
    "American": [
        ("Shift+Digit2", "@", "Shift+2"),
        ("KeyQ", "Q", "q"),  # Caps Lock
        ("Numpad4", "4", "4"),
        ("Ctrl+Digit1", "1", None),
        ("Alt+Digit1", "1", None),
    ],
    "German": [
        ("Ctrl+KeyY", "z", "Mod+z"),
        ("Shift+Digit7", "/", "/"),
        ("Shift+Minus", "?", "?"),
        ("BracketRight", "+", "+"),
        ("BracketLeft", "ü", "["),
        ("AltGr+Digit8", "[", "["),
        ("Ctrl+Alt+AltGr+Digit7", "{", "{"),
        ("Ctrl+Alt+Digit9", "]", "]"),
        ("Alt+Digit5", "[", "["),  # a Mac
        ("Alt+KeyA", "å", None),
        ("AltGr+Digit2", "²", None),
        ("AltGr+KeyM", "µ", None),
        ("Backquote", "Dead", None),
    ],
    "French": [
        *((f"Shift+Digit{digit}", digit, digit) for digit in "1234567890"),
        *((f"Digit{digit}", typed, digit) for digit, typed in zip("1234567890", "&é\"'(-è_çà", strict=True)),
        ("KeyQ", "a", "a"),
        ("Semicolon", "m", "m"),
        ("KeyM", ",", ","),
        ("Shift+KeyM", "?", "?"),
        ("Minus", ")", "-"),
        ("AltGr+Digit5", "[", "["),
        ("AltGr+Digit3", "#", None),
        ("BracketLeft", "Dead", "["),
    ],
    "Russian": [
        ("KeyQ", "й", "q"),
        ("Shift+KeyG", "П", "Shift+g"),
        ("Ctrl+KeyZ", "я", "Mod+z"),
        ("BracketLeft", "х", "["),
        ("Shift+BracketRight", "Ъ", "}"),
        ("Comma", "б", ","),
        ("Shift+Period", "Ю", ">"),
        ("Shift+Digit7", "?", "?"),
    ],
    "Greek": [("KeyQ", ";", "q"), ("KeyW", "ς", "w"), ("Shift+KeyW", "Dead", "Shift+w"), ("Semicolon", "Dead", None)],
    "Hebrew": [("KeyQ", "/", "q"), ("KeyW", "'", "w"), ("KeyA", "ש", "a")],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_press_runs_the_shortcut_that_was_meant(bare_page, layout):
    presses = [(chord, typed) for chord, typed, _ in LAYOUTS[layout]]
    ran = bare_page.evaluate(PRESS, [BOUND, presses])
    assert [(*press, shortcut) for press, shortcut in zip(presses, ran, strict=True)] == LAYOUTS[layout]
