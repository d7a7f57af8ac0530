"""What the names of columns usually mean, in papers' tables and in the exports of crowd tools."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Literal

from annotator.spelling import fold

Role = Literal["item", "rater", "criterion", "value", "ignored"]
Parts = Mapping[Role, str]  # what a column's name says of its ratings


def _names(text: str) -> list[str]:
    return [fold(name) for name in text.split()]


# In each list, an earlier name wins. The sure ones count even where the cells speak against them.
SURE: dict[Role, list[str]] = {
    "item": _names("item item_id"),
    "rater": _names("rater evaluator annotator coder"),
    "criterion": _names("criterion"),
    "value": _names("value label"),
}
USUAL: dict[Role, list[str]] = {
    "item": _names(
        "HITId unit_id task_id example_id instance_id sample_id sentence_id sent_id segment_id "
        "seg_id utterance_id pair_id stimulus_id question_id comment_id post_id tweet_id text_id "
        "image_id dialogue_id conversation_id document_id doc_id id uid guid task unit example "
        "instance sample stimulus segment idx index document doc question image sentence "
        "utterance text file filename subject"
    ),
    "rater": _names(
        "rater_id evaluator_id annotator_id coder_id worker_id worker PROLIFIC_PID prolific_id "
        "participant_id participant judge_id judge labeler labeller assessor reviewer_id reviewer "
        "contributor_id contributor respondent_id respondent completed_by turker observer "
        "user_id user_name user ResponseId subject_id subj"
    ),
    "criterion": _names("criteria aspect dimension attribute metric from_name"),
    "value": _names("rating score answer judgment judgement annotation response vote choice grade"),
}
MAYBE_CRITERION = _names("question task category variable measure property feature")
SYSTEM = _names("system system_id system_name sys_id")
MODEL = _names("model model_id model_name team submission_id")  # a system, or else a rater's own
PART_OF_ITEM = _names(
    "doc_id document_id dialogue_id dialog_id conversation_id turn turn_id utterance_id "
    "sentence_id sent_id segment_id seg_id"
)
PAIRED = _names("model_a model_b model_1 model_2 system_a system_b system_1 system_2 turn")

_PERSON = (
    "rater|annotator|worker|judge|coder|evaluator|labell?er|reviewer|participant|turker|observer"
)
_RATER_ID = re.compile(rf".*(?:{_PERSON})(?:id|name|hash|code|no|number|email)")
_ONE_RATER = (
    rf"(?:(?:{_PERSON}|expert|person|human)[ _.-]?(?:\d+|[a-z])|(?:r|a|j|ann|obs)[ _.-]?\d+)"
)
_NUMBERED = re.compile(rf"{_ONE_RATER}|(?:label|rating|score|annotation)\d+")
_ONE_ITEM = re.compile(r"(?:item|unit|u|q|question|sentence|stimulus|text|case|subject)\d+")
_TWO_IN_ONE = (
    re.compile(rf"(?P<criterion>.+)[ _.:-](?P<rater>{_ONE_RATER})", re.IGNORECASE),
    re.compile(rf"(?P<rater>{_ONE_RATER})[ _.:-](?P<criterion>.+)", re.IGNORECASE),
)
_IN_A_SET = re.compile(r"(.{2,}?[^\W\d_])[ _.-]?(\d{1,2})")
_KINDS_OF_RATER = rf"{_PERSON}|ann|expert|person|human|crowd|student|novice|model|llm|gpt"
# MTurk and Toloka mark what was shown and what was answered.
_ANSWER = re.compile(r"(?:Answer\.|OUTPUT:)(.+)", re.IGNORECASE)
_SHOWN = re.compile(r"(?:Input\.|INPUT:).+", re.IGNORECASE)
_PREFIX = re.compile(r"^(?:Input\.|INPUT:|ASSIGNMENT:|TASK:)", re.IGNORECASE)

_RATED = "the thing that was rated"
SUMMARY = "a summary or a gold answer"
_NO_RATING = {
    _RATED: (
        "text sentence utterance context source src reference ref target hypothesis output input "
        "prompt summary document doc premise passage title image audio video file filename data "
        "sentence1 sentence2 system systems model system_name model_name condition split batch"
    ),
    "a place in an order": "index idx row nr trial turn position",
    SUMMARY: (
        "gold gold_label golden truth ground_truth majority majority_vote majority_label consensus "
        "adjudicated final final_label mean average avg median std sd total sum agreement"
    ),
    "about the rater or the session": (
        "age gender sex country region city education native_language Status IPAddress ip "
        "Progress Finished RecipientLastName RecipientFirstName ExternalReference "
        "LocationLatitude LocationLongitude DistributionChannel UserLanguage consent "
        "was_cancelled Q_RecaptchaScore rt"
    ),
}
_ALSO_ASKED = _names(
    "target source context reference summary agreement truth age gender sex position turn final"
)
_WHY = {name: why for why, names in _NO_RATING.items() for name in _names(names)}
_BY_LAST_WORD = {
    "an id": "id ids uid pid url email",
    "a time": "at utc time date timestamp seconds secs sec ms duration",
    "a remark": "comment comments note notes remark remarks feedback rationale justification",
    SUMMARY: "gold mean avg median std majority",
}
_WHY_BY_LAST = {word: why for why, words in _BY_LAST_WORD.items() for word in words.split()}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# Qualtrics' timers and free texts, and what Appen and pandas add.
_BOOKKEEPING = re.compile(
    r"_.*|orig_.*|Unnamed: \d+|column \d+"
    r"|.*_(?:TEXT|DO|(?:First|Last) Click|Page Submit|Click Count)"
)


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    return fold(_PREFIX.sub("", name))


def _known(name: str, role: Role) -> int | None:
    """Its place among the names of this role."""
    names = SURE[role] + USUAL[role]
    if key(name) in names:
        return names.index(key(name)) + len(names) * is_shown(name)
    return len(names) if role == "rater" and _RATER_ID.fullmatch(key(name)[-40:]) else None


def candidates(columns: Iterable[str], role: Role) -> list[str]:
    """The columns whose names fit the role, the likeliest first."""
    places = {name: place for name in columns if (place := _known(name, role)) is not None}
    return sorted(places, key=places.__getitem__)


def is_sure(name: str, role: Role) -> bool:
    return fold(name) in SURE[role]


def meaning(name: str) -> str:
    return next((role for role in SURE if is_sure(name, role)), fold(name))


def is_one_rater(name: str) -> bool:
    """Such as `annotator_2` or `r3`."""
    return bool(_NUMBERED.fullmatch(fold(name)))


def is_one_item(name: str) -> bool:
    """Such as `item_2` or `Q3`."""
    return bool(_ONE_ITEM.fullmatch(fold(name)))


def two_in_one(columns: Sequence[str]) -> dict[str, Parts]:
    """What names such as `fluency_rater1` say, if all are like that."""
    for pattern in _TWO_IN_ONE:
        found = {name: match for name in columns if (match := pattern.fullmatch(name[:200]))}
        if len(found) == len(columns):
            return {n: {"criterion": m["criterion"], "rater": m["rater"]} for n, m in found.items()}
    return {}


def numbered_sets(columns: Sequence[str]) -> dict[str, Parts]:
    """What `fluency1`, `fluency2`, `tone1` and `tone2` say, if all the names fill such a grid."""
    found = {name: match for name in columns if (match := _IN_A_SET.fullmatch(name[:200]))}
    stems = {match[1] for match in found.values()}
    numbers = {match[2] for match in found.values()}
    is_grid = len(stems) * len(numbers) == len(found) == len(columns)
    if not is_grid or len(stems) < 2 or len(numbers) < 2:
        return {}
    return {name: {"criterion": match[1], "rater": match[2]} for name, match in found.items()}


def is_kind_of_rater(stem: str) -> bool:
    return bool(re.fullmatch(_KINDS_OF_RATER, fold(stem).removesuffix("id")))


def may_be_asked(name: str) -> bool:
    """It usually describes the item or the rater, but some studies ask about it."""
    return fold(question_of(name) or name) in _ALSO_ASKED


def is_shown(name: str) -> bool:
    return bool(_SHOWN.fullmatch(name))


def question_of(name: str) -> str | None:
    """`better` for MTurk's `Answer.better`."""
    found = _ANSWER.fullmatch(name)
    return found[1] if found else None


def last_word(name: str) -> str:
    return "".join(_WORD.findall(name)[-1:]).lower()


def why_no_rating(name: str) -> str | None:
    """What a column of this name holds, if that is plainly no rating."""
    name = question_of(name) or name
    if _BOOKKEEPING.fullmatch(name):
        return "bookkeeping"
    return _WHY.get(fold(name)) or _WHY_BY_LAST.get(last_word(name))


def describes_item(name: str) -> bool:
    return _WHY.get(key(name)) == _RATED or key(name) in MODEL


def header_score(cells: Sequence[str]) -> int:
    """How many of the roles a line names, the sure names counting for more."""
    short = [cell for cell in cells if len(cell) < 100]
    best = [(found[0], role) for role in SURE if (found := candidates(short, role))]
    score = sum(3 if is_sure(name, role) else 2 for name, role in best)
    score += 8 * ("ResponseId" in cells)  # Qualtrics words its questions in the line below
    return score + 2 * (sum(map(is_one_rater, short)) > 1) if len(cells) > 1 else 0
