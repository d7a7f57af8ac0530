"""The one form for a new room."""

from typing import Any

from django import forms
from msgspec.structs import replace

from annotator.errors import UserError
from annotator.predictors import MODELS
from annotator.rubrics.rubric import Criterion
from annotator.site.forms import offer
from annotator.site.markdown import image_sources
from annotator.site.rubric_form import RubricForm
from annotator.world.game import MDC_BACKDROP
from annotator.world.turns import Player
from evaluation.play.hosting.board import CASTS
from evaluation.play.hosting.offers import Offer
from evaluation.protocol.chat import CHAT_MODELS
from evaluation.protocol.chat_prompts import usual_prompt
from evaluation.protocol.game_questions import USUAL_QUESTIONS
from evaluation.protocol.rooms import MAX_GOALS, MAX_REPEATS, ROLES, Entrant, RoomDesign
from evaluation.studies.chats.forms import ChatForm, converted
from evaluation.studies.evaluator_forms import EndingsForm
from evaluation.studies.knowing import players_of
from evaluation.studies.rubric_forms import QUESTION_KINDS

CHAT_REPLY_SECONDS = 8  # a chat model seldom answers sooner, and a local one answers at once
_MOST_CHATS = 3  # in each role. The API takes more.
_USUAL = RoomDesign()
_NUMBERS = ("repeats", "games_each", "game_minutes", "waiting_minutes", "absence_seconds")
_UNUSED_BY = {
    "people": "reply_seconds",
    "architect": "absence_seconds",
    "builder": "absence_seconds",
    "systems": "reply_seconds absence_seconds games_each game_minutes waiting_minutes "
    "instructions consent has_link",
}


def picture_fault(text: str) -> str:
    return "A room’s texts cannot show pictures." if image_sources(text) else ""


def faults_of(form: forms.Form, part: str = "") -> list[str]:
    return [
        f"{part}{form[name].label}: {errors[0]}" if name in form.fields else str(errors[0])
        for name, errors in form.errors.items()
    ]


class CodesForm(EndingsForm):
    ENDINGS = (
        ("", "Finished", "They played all their games, however those ended."),
        (
            "out_of_work_",
            "Waited in vain, or ran out of games",
            "No partner came, no target was left for them, or the room was closed.",
        ),
        *EndingsForm.ENDINGS[2:4],
    )

    one_code = forms.BooleanField(
        label="Use one code for every ending",
        required=False,
        help_text="The code for finishing then goes to everyone who has played or waited.",
    )


def _number(label: str, least: int, most: int, initial: int, about: str = "") -> forms.Field:
    return forms.IntegerField(
        label=label, min_value=least, max_value=most, initial=initial, help_text=about
    )


def _prose(label: str, about: str) -> forms.Field:
    box = forms.Textarea({"rows": 4})
    return forms.CharField(
        label=label, max_length=20_000, required=False, widget=box, help_text=about
    )


def _systems(label: str) -> forms.Field:
    boxes = forms.CheckboxSelectMultiple
    return forms.MultipleChoiceField(label=label, required=False, widget=boxes)


def _chat_form(data: Any, role: Player, number: int) -> ChatForm:
    prompt = usual_prompt(MDC_BACKDROP, has_target=True, role=role)
    form = ChatForm(data, "", None, usual=prompt, role=role)
    form.prefix = f"{role}-chat-{number}"
    form.fields["name"].required = False
    form.fields["name"].widget.attrs["placeholder"] = "that of the model"
    return form


class RoomForm(CodesForm):
    name = forms.CharField(label="Name", max_length=200, help_text="Players see it.")
    cast = forms.ChoiceField(
        label="Who plays", choices=list(CASTS.items()), initial="people", widget=forms.RadioSelect
    )
    source = forms.ChoiceField(label="Targets")
    architects = _systems("Architects")
    builders = _systems("Builders")
    games_each = forms.IntegerField(
        label="Games a person",
        min_value=1,
        max_value=MAX_GOALS,
        required=False,
        widget=forms.NumberInput({"placeholder": "any"}),
    )
    targets = forms.CharField(
        label="Only these targets",
        required=False,
        max_length=200 * MAX_GOALS,
        widget=forms.Textarea({"rows": 2}),
        help_text="One name a line, from any split of the corpus.",
    )
    repeats = _number("Games of each target", 1, MAX_REPEATS, 1, "With each system, if any play.")
    seed = _number("Seed", 0, 2**31 - 1, 1, "It orders the targets, and breaks ties.")
    game_minutes = _number("Minutes a game", 1, 240, _USUAL.game_minutes)
    waiting_minutes = _number("Minutes of waiting", 1, 120, _USUAL.waiting_minutes)
    absence_seconds = _number("Seconds until a partner has left", 20, 3600, _USUAL.absence_seconds)
    reply_seconds = forms.FloatField(
        label="Least seconds for a reply",
        min_value=0,
        max_value=60,
        required=False,
        widget=forms.NumberInput({"placeholder": f"{_USUAL.reply_seconds:g}", "step": "any"}),
        help_text="Quick systems are held back, so that the delay gives none away. Left empty, it "
        f"is {CHAT_REPLY_SECONDS} when a chat model competes.",
    )
    warm_up = forms.BooleanField(
        label="Start with a warm-up in building", required=False, initial=True
    )
    instructions = _prose("Instructions", "Shown before the first game.")
    consent = _prose("Consent text", "If there is one, players must agree to it.")
    has_link = forms.BooleanField(
        label="Admit anyone with the crowd link, in place of the project’s members", required=False
    )

    def __init__(self, offers: list[Offer], data: Any) -> None:
        super().__init__(None, data)
        self.offers = {each.key: each for each in offers}
        offer(self, "source", [(each.key, each.label) for each in offers])
        known = {name for each in offers for name in each.systems}
        self.chats: dict[Player, list[ChatForm]] = {}
        for role in ROLES:
            names = [name for name in players_of(role) if name in known]
            offer(self, f"{role}s", [(name, name) for name in names])
            self.initial[f"{role}s"] = names[:1]
            most = 0 if MODELS.entries[CHAT_MODELS[role]].unavailable else _MOST_CHATS
            self.chats[role] = [_chat_form(data, role, number) for number in range(most)]
        self._ignore_hidden()

    def _ignore_hidden(self) -> None:
        """What was typed into a field that the page has since hidden must not refuse the form."""
        for name in _UNUSED_BY.get(self.data.get("cast", ""), "").split():
            self.fields[name].disabled = True
        if self.is_bound and not self["has_link"].value():
            for *_, code, address in self.endings():
                code.field.disabled = address.field.disabled = True

    def clean(self) -> None:
        data = self.cleaned_data
        for name in ("consent", "instructions"):
            if fault := picture_fault(data.get(name, "")):
                self.add_error(name, fault)
        is_endless = "games_each" in data and not data["games_each"]
        if data.get("has_link") and is_endless:
            self.add_error("games_each", "Give a number, so that a crowd worker’s task has an end.")

    @property
    def chosen(self) -> Offer:
        return self.offers[self.cleaned_data["source"]]

    def _chat_entrant(self, form: ChatForm) -> Entrant:
        if not form.is_valid():
            raise UserError(" ".join(faults_of(form, "Chat model. ")))
        data = form.cleaned_data
        data["name"] = data["name"] or data["model"][:100]
        system = form.system()
        return Entrant(system.name, system.chat)

    def _entrants(self, role: Player) -> list[Entrant]:
        if self.cleaned_data["cast"] not in (role, "systems"):
            return []
        named = (each for each in self.chats[role] if (each["model"].value() or "").strip())
        entrants = [*map(Entrant, self.cleaned_data[f"{role}s"]), *map(self._chat_entrant, named)]
        if not entrants:
            raise UserError(f"Choose at least one {role.title()}.")
        return entrants

    def _questions(self) -> tuple[Criterion, ...]:
        cast = self.cleaned_data["cast"]
        usual = USUAL_QUESTIONS[cast]
        if cast == "systems" or "rows" not in self.data:
            return usual
        read = RubricForm(usual, QUESTION_KINDS).criteria(self.data["rows"])
        return tuple(replace(each, control=()) for each in read)

    def design(self) -> RoomDesign:
        if not self.is_valid():
            raise UserError(" ".join(faults_of(self)))
        data = self.cleaned_data
        architects, builders = map(self._entrants, ROLES)
        entrants = [*architects, *builders]
        competes = len(entrants) > 1 and any(each.chat for each in entrants)
        usual_delay = CHAT_REPLY_SECONDS if competes else _USUAL.reply_seconds
        delay = data["reply_seconds"]
        given = {name: data[name] for name in (*_NUMBERS, "warm_up", "consent", "instructions")}
        given |= {
            "architects": architects,
            "builders": builders,
            "split": self.chosen.split,
            "targets": [line.strip() for line in data["targets"].splitlines() if line.strip()],
            "reply_seconds": usual_delay if delay is None else delay,
            "questions": self._questions(),
            "crowd": self.crowd() if data["has_link"] else None,
        }
        return converted(given, RoomDesign)
