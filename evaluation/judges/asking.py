"""Asking a chat judge about a study's scenarios, or about one of them as a trial."""

from collections.abc import Iterator

import msgspec
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotator.errors import UserError
from annotator.jobs.catalogue import ObsoleteError
from annotator.progress import Progress, silent
from evaluation.judges.cases import Case, case_numbered, cases, served
from evaluation.judges.models import Judge, Verdict
from evaluation.judges.prompts import CONTROL, JudgeChat, Telling
from evaluation.judges.replies import read_reply
from evaluation.protocol.chat import Answer, Prompt
from evaluation.studies.chats.asking import PAUSED, chat_generator, record_trial, trial_answer
from evaluation.studies.chats.exchanges import JUDGE, Outcome, record
from evaluation.studies.models import Scenario, Study

REMOVED = "This judge has been removed, or has other settings now."
HOPELESS = 10  # replies in a row with no answer that fits, after which no more are paid for


def settings_of(judge: Judge) -> JudgeChat:
    return msgspec.convert(judge.chat, JudgeChat)


def unasked(judge: Judge) -> QuerySet[Scenario]:
    return served(judge.study).filter(~Exists(judge.verdicts.filter(scenario=OuterRef("pk"))))


def _verdict(judge: Judge, case: Case, answer: Answer) -> Verdict:
    made = answer.provenance
    verdict = Verdict(judge=judge, scenario=case.scenario, items=case.items, reason=answer.reason)
    verdict.asked = {"served_by": made["served_by"], "parameters": made["parameters"]}
    verdict.prompt = made["sent"]
    verdict.reply = answer.text
    verdict.values = [{} for _ in case.items]
    if answer.text:
        fitted = read_reply(answer.text, judge.study.design.rubric, case.words)
        verdict.values = fitted.answers
        verdict.unfit = [[case.items[place], *rest] for place, *rest in fitted.misfits]
    verdict.answered = sum(map(bool, verdict.values))
    verdict.misfits = len(verdict.unfit)
    return verdict


class _RaisedError(Exception):
    """The judge's limits of tokens have been raised."""


class _Round:
    """One pass over what the judge lacks, with the settings that it has now."""

    def __init__(self, judge: Judge, progress: Progress) -> None:
        self._judge = judge
        self._chat = settings_of(judge)
        self._progress = progress
        self._waiting: dict[int, Case] = {}
        self._total = judge.study.scenarios.count()
        self._done = judge.verdicts.count()
        self._useless = 0

    def _prompts(self) -> Iterator[tuple[int, Prompt]]:
        study = self._judge.study
        for case in cases(study, unasked(self._judge)):
            self._waiting[case.scenario.pk] = case
            telling = Telling(case, study.design, study.setting)
            yield case.scenario.pk, telling.prompt(self._chat.prompt)

    def _keep(self, key: int | None, answer: Answer) -> None:
        """The tokens are recorded even if the judge has been removed meanwhile."""
        judge = self._judge
        verdict = None if key is None else _verdict(judge, self._waiting.pop(key), answer)
        with transaction.atomic():
            record(judge.study, JUDGE + judge.name, self._chat, answer, Outcome.SPENT)
            if verdict and judge.touch() and (answer.text or not self._is_outdated()):
                Verdict.objects.bulk_create([verdict], ignore_conflicts=True)
        self._done += verdict is not None
        if verdict and answer.text:
            self._useless = 0 if verdict.answered else self._useless + 1

    def _is_outdated(self) -> bool:
        chat = Judge.objects.filter(pk=self._judge.pk).values_list("chat", flat=True).first()
        if chat is None:
            raise ObsoleteError(REMOVED)
        return bool(chat != self._judge.chat)

    def _report(self, is_paused: bool) -> None:
        self._progress(PAUSED if is_paused else f"Asking {self._judge}", self._done, self._total)
        if self._is_outdated():
            raise _RaisedError
        if self._useless >= HOPELESS:
            raise UserError(
                f"{HOPELESS} replies in a row had no answer that fits the rubric, so {self._judge} "
                "was stopped. Its page shows them. Try another prompt or model."
            )

    def run(self) -> None:
        judge = self._judge
        proven = judge.verdicts.filter(reason="").exists()
        model = chat_generator(judge.study.project, self._chat)
        try:
            model.ask_all(self._prompts(), self._keep, self._report, control=CONTROL, proven=proven)
        except _RaisedError:
            return


def ask_judge(*, judge: Judge, progress: Progress = silent) -> None:
    """Until it has been asked about every scenario, also those that are added meanwhile."""
    while now := Judge.objects.select_related("study__project").filter(pk=judge.pk).first():
        if not unasked(now).exists():
            return
        _Round(now, progress).run()
    raise ObsoleteError(REMOVED)


def try_judge(
    *, study: Study, name: str, chat: JudgeChat, number: int, key: str, progress: Progress = silent
) -> Answer:
    """Ask about the scenario with this number, from 1. The answer is kept under `key`."""
    if kept := trial_answer(study, key):
        return kept
    if (case := case_numbered(study, number)) is None:
        raise UserError(f"The study has no scenario {number:,}.")
    answers = []

    def keep(asked: int | None, answer: Answer) -> None:
        answers.append(answer)
        record_trial(study, JUDGE + name, chat, answer, None if asked is None else key)

    def report(is_paused: bool) -> None:
        progress(PAUSED if is_paused else f"Asking {chat.model}")

    prompt = Telling(case, study.design, study.setting).prompt(chat.prompt)
    chat_generator(study.project, chat).ask_all([(number, prompt)], keep, report, control=None)
    return answers[-1]
