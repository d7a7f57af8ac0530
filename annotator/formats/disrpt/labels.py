"""The labels that all corpora of DISRPT 2025 share, in place of their own types."""

_SDRT_TYPES = {
    "query": ("Acknowledgement", "Clarification_question", "Q-Elab", "Question-answer_pair"),
    "temporal": ("Narration", "Sequence"),
    "contrast": ("Contrast", "Correction"),
    "conjunction": ("Continuation", "Parallel"),
    "causal": ("Result",),
    "condition": ("Conditional",),
    "frame": ("Background",),
    "alternation": ("Alternation",),
    "comment": ("Comment",),
    "elaboration": ("Elaboration",),
    "explanation": ("Explanation",),
}
SHARED = {name: label for label, names in _SDRT_TYPES.items() for name in names}
# The task's mapping, as far as we have read it, lacks this type. Its other questions are queries.
ASSUMED = {"Confirmation_question": "query"}
