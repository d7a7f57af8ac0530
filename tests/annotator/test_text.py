"""Every way in refuses or mends the same text, and what is taken can be exported and moved."""

import io
import json
import os
import zipfile
from contextlib import closing
from importlib.metadata import EntryPoint
from xml.etree import ElementTree

import openpyxl
import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command, get_commands, load_command_class
from hypothesis import given
from hypothesis import strategies as st

from annotator.errors import InputError, UserError
from annotator.formats.decoding import decode_json
from annotator.formats.tables import write_workbook
from annotator.jobs.models import Job
from annotator.limits import MAX_OUTPUT, MAX_TEXT
from annotator.text import UNSTORABLE, mend, mend_escapes, unstorable_escape
from annotator.world.game import Moment
from evaluation.protocol.chat import Chat
from evaluation.reports.files.catalogue import FILES
from evaluation.studies.models import Participant, Study
from parser_worker.ml.chat.client import Client as ChatClient
from parser_worker.ml.plugins import GROUP, Plugin
from tests.corpus_files import CHAT, MSDC, TRANSCRIPT, archive, dialogue, dialogues, log, state
from tests.factories import client_for, make_games, make_member, run_jobs
from tests.parser_worker.ml.chat.chat_server import reply, server  # noqa: F401
from tests.routes import all_routes, fill
from tests.study_factories import GOOD, judge_all, make_study, take

API = "/api/v1/projects/main"
NUL, HALF = "a\0b", "a\ud83db"
LONG = "a" * (MAX_TEXT + 1)
PASTED = "one\x0btwo\x1b\uffff"  # word processors and terminals leave these, and XML cannot hold them
CAUSES = {NUL: "NUL character", HALF: "broken character (U+D83D)", LONG: "100,000"}
OUTPUT_CAUSES = {**CAUSES, LONG: "characters", "a" * (MAX_OUTPUT + 1): "limit is 5,000", PASTED: "U+000B"}


def each_of(causes):
    return pytest.mark.parametrize(("text", "cause"), causes.items(), ids=[*causes.values()])


def stored():
    """But for the count of failed sign-ins and the sessions."""
    ours = (model for model in apps.get_models() if model._meta.app_label not in ("axes", "sessions"))
    return {model._meta.label: list(model.objects.order_by("pk").values()) for model in ours}


def post_fields(client, address, name, text):
    """UTF-8 cannot spell half a pair, but a client may name a character set that can."""
    head = f'--edge\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n'.encode()
    body = head + text.encode("utf-7") + b"\r\n--edge--\r\n"
    return client.generic("POST", address, body, "multipart/form-data; boundary=edge; charset=utf-7")


@given(st.text(st.sampled_from('\\u0d8"\0\ud83d\ude42🙂')))
def test_escapes_are_judged_as_the_text_that_they_spell(text):
    written = json.dumps(text)
    meant = json.loads(written)
    assert (unstorable_escape(written) is None) == (UNSTORABLE.search(meant) is None)
    assert decode_json(mend_escapes(written).encode(), "f", str) == mend(meant)


@each_of(CAUSES)
def test_no_route_meets_bad_text_in_a_query_or_a_form(manager, text, cause):
    client, before, walked = client_for(manager), stored(), 0
    for pattern, view in all_routes():
        address = fill(pattern, manager.project, 1)
        if "(?P" in pattern or "^" in pattern:
            continue
        refuses_query = text == LONG or (text == NUL and address.startswith("/api/"))
        replies = [client.get(address, {"q": text})] if refuses_query else []
        parsers = getattr(getattr(view, "cls", None), "parser_classes", None)
        if parsers is None or "multipart" in parsers[0].media_type:
            replies.append(post_fields(client, address, "reason", text))
        for answer in replies:
            assert (answer.status_code, cause in answer.text) == (400, True), address
            walked += 1
    assert walked > 80
    assert stored() == before


def test_a_fields_name_and_the_address_are_text_too(manager):
    client = client_for(manager)
    assert "name cannot hold a NUL" in client.post("/p/main/", {NUL: "1"}).text
    assert "The address cannot hold a NUL" in client.get(f"{API}/studies/1/exports/a%00b").text
    refused = client.get(f"{API}/games/", {"q": NUL}).json()
    message = "The field “q” cannot hold a NUL character. Nothing was done."
    assert refused == {"error": {"code": "invalid", "message": message}}


def test_a_pages_query_is_mended(manager):
    page = client_for(manager).get("/p/main/games/", {"q": NUL, NUL: "1"})
    assert page.status_code == 200
    assert page.wsgi_request.GET.dict() == {"q": "a\ufffdb", "a\ufffdb": "1"}


@each_of(CAUSES)
def test_an_api_body(manager, text, cause):
    """A rubric's guidance and a draft's answers have no limit of their own."""
    study = make_study(manager.project, count=1, games=1)
    sheet, client = take(study, manager), client_for(manager)
    before = stored()
    answers = [GOOD | {"correctness": text}] * 2
    draft = client.put(
        f"{API}/studies/{study.pk}/sheets/{sheet.number}/draft/",
        json.dumps({"revision": 0, "answers": answers}),
        "application/json",
    )
    file = study_file(manager.project)
    options = [{"label": "Yes"}, {"label": "No"}]
    criterion = {"name": "ok", "label": "OK", "kind": "single", "options": options, "guidance": text}
    file["design"]["rubric"] = {"criteria": [criterion]}
    created = client.post(f"{API}/studies/", json.dumps(file), "application/json")
    for answer in (draft, created):
        assert answer.status_code == 400
        assert cause in answer.json()["error"]["message"]
    assert stored() == before


def test_json_that_is_sent_as_a_form_is_not_read_as_one(manager):
    """That is what `curl -d` does."""
    make_games(manager.project, 1)
    body = json.dumps(study_file(manager.project, "100%00 sure"))
    made = client_for(manager).post(f"{API}/studies/", body, "application/x-www-form-urlencoded")
    assert made.status_code == 201
    assert Study.objects.get().candidates.get().text == "100%00 sure"


def study_file(project, output="go on"):
    scenario = {"game": project.games.first().name, "utterance": 1, "outputs": {"ours": output}}
    design = {"systems": [{"name": "human", "source": "corpus"}, {"name": "ours", "source": "upload"}]}
    return {"name": "From a file", "design": design, "scenarios": [scenario]}


@each_of(OUTPUT_CAUSES)
def test_an_output_has_one_rule_wherever_it_comes_from(manager, tmp_path, monkeypatch, text, cause):
    draft = make_study(manager.project, count=1, games=1, opened=False)
    client, before = client_for(manager), stored()
    file = json.dumps(study_file(manager.project, text)).encode()
    (tmp_path / "study.json").write_bytes(file)
    row = {"game": manager.project.games.get().name, "utterance": 1, "text": text}
    table = SimpleUploadedFile("ours.jsonl", json.dumps(row).encode())
    upload = {"study_file": SimpleUploadedFile("study.json", file)}
    monkeypatch.setattr(Talker, "text", text)
    with pytest.raises(CommandError) as command:
        call_command("load_study", tmp_path / "study.json")
    with pytest.raises(UserError) as plugin:
        Plugin(EntryPoint("mine", f"{__name__}:Talker", GROUP)).generate(Moment.before(0, [], {}))
    said = [
        client.post(f"{API}/studies/", file, "application/json").text,
        client.post("/p/main/studies/new/", upload, follow=True, HTTP_REFERER="/p/main/studies/new/").text,
        client.post(f"{API}/studies/{draft.pk}/outputs/", {"file": table}).text,
        str(command.value),
        str(plugin.value),
    ]
    assert [cause in each for each in said] == [True] * 5
    assert stored() == before


class Talker:
    text = ""

    def generate(self, moment):
        if self.text is None:
            raise ValueError(NUL + HALF)
        return self.text


def test_what_a_plugin_raises_can_be_stored(monkeypatch, caplog):
    caplog.set_level("CRITICAL", "parser_worker.ml.plugins")  # xdist cannot pass on half a surrogate pair
    monkeypatch.setattr(Talker, "text", None)
    with pytest.raises(UserError, match="a\ufffdba\ufffdb"):
        Plugin(EntryPoint("mine", f"{__name__}:Talker", GROUP)).generate(Moment.before(0, [], {}))


def test_a_chat_reply_is_mended_since_it_was_paid_for(server):  # noqa: F811
    body = json.loads(reply(f"{NUL} {HALF} {PASTED} 🙂")["body"]) | {"model": NUL + LONG}
    server.script += [{"body": json.dumps(body)}, {"status": 400, "body": NUL}]
    with closing(ChatClient(Chat(model="m"))) as client:
        said = client.ask([])
        assert (" ".join(said.text.split()), said.served_by) == ("a b a b one two 🙂", "a b" + "a" * 197)
        assert client.ask([]).reason == "it answered 400 (a b)"


def corpus_files(text):
    escaped, plain = json.dumps(text)[1:-1].encode(), text.encode(errors="surrogatepass")
    yield "d.json", dialogues(dialogue("d", [("Ann", "HERE"), ("Bo", "yes")])).replace(b"HERE", escaped)
    yield "postprocessed-observations.json", log(state([*CHAT, "<Builder> HERE"])).replace(b"HERE", escaped)
    yield "splits.json", b'{"val": ["%s"]}' % escaped
    yield "synonym_substitutions.json", b'{"red": ["%s"]}' % escaped
    if text != HALF:  # which plain text cannot spell
        yield "dialogue-with-actions.txt", TRANSCRIPT + b"<Builder> " + plain
        yield "colors.txt", plain
        yield "d.tok", b"# newdoc_id = d\n1\t%s\t_\t_\t_\t_\t_\t_\t_\tBeginSeg=Yes\n" % plain


@each_of(CAUSES)
def test_each_kind_of_corpus_file(project, tmp_path, text, cause):
    before = stored()
    for name, content in corpus_files(text):
        (tmp_path / name).write_bytes(content)
        with pytest.raises(CommandError) as raised:
            call_command("import_corpus", tmp_path / name)
        assert name in str(raised.value)
        assert cause in str(raised.value) or (name, text) == ("splits.json", LONG)
    assert stored() == before


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("splits.json", b'{"val": ["%s"]}' % (b"C" * 101), "the limit is 100"),
        ("d.tok", b"# newdoc_id = %s\n1\thi\t_\t_\t_\t_\t_\t_\t_\tBeginSeg=Yes\n" % (b"d" * 201), "the limit is 180"),
    ],
    ids=["target", "game"],
)
def test_a_name_must_fit_its_column(project, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(CommandError, match=cause):
        call_command("import_corpus", tmp_path / name)


@each_of({NUL: "NUL", LONG: "100,000", LONG * 2: "limit of 100,000"})
def test_a_table(tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(f"item,rater,criterion,value\n1,ann,ok,{text}\n")
    with pytest.raises(CommandError, match=f"t.csv, line 2: .*{cause}"):
        call_command("agreement", tmp_path / "t.csv")


def test_the_names_of_files(manager, tmp_path):
    """A disk or a tar archive from an older system has names that are not UTF-8."""
    old, chat = os.fsdecode(b"caf\xe9"), b"<Architect> hello\n<Builder> hi\n"
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / f"{old}1.txt").write_bytes(chat)
    (tmp_path / f"{old}2.txt").write_bytes(chat)
    (tmp_path / "old.tar.gz").write_bytes(archive({f"{old}3.txt": chat}, ".tar.gz"))
    for path in ("folder", f"{old}2.txt", "old.tar.gz"):
        call_command("import_corpus", tmp_path / path)
    upload = SimpleUploadedFile("new.txt", chat)
    upload._name = "ca\0f\x0be4.txt"
    assert client_for(manager).post(f"{API}/imports/", {"files": upload}).status_code == 202
    assert [job.state for job in run_jobs()] == [Job.State.DONE]
    names = set(manager.project.games.values_list("name", flat=True))
    assert names == {"caf\ufffd1", "caf\ufffd2", "caf\ufffd3", "cafe4"}


def test_a_glozz_files_name_cannot_spell_nul(project, tmp_path):
    (tmp_path / "in.json").write_bytes(MSDC["DEV_bert.json"])
    call_command("convert", tmp_path / "in.json", "--to", "glozz", "-o", tmp_path / "out")
    for file in [*(tmp_path / "out").rglob("*.a[ac]")]:
        file.rename(file.with_stem("a%00b"))
    with pytest.raises(CommandError, match=r"the name 'a\\x00b' cannot hold a NUL"):
        call_command("import_corpus", tmp_path / "out")


@each_of(CAUSES)
def test_every_commands_arguments(text, cause):
    ours = ((name, app) for name, app in get_commands().items() if app.startswith(("annotator", "eval", "parser")))
    # Django's own `migrate` takes no text that is stored.
    commands = [load_command_class(app, name) for name, app in ours if name != "migrate"]
    assert len(commands) > 15
    for command in commands:
        with pytest.raises(CommandError) as raised:
            command.execute(project=text)
        assert "The argument “project”" in str(raised.value)
        assert cause in str(raised.value)


def cells(data):
    book = openpyxl.load_workbook(io.BytesIO(data))
    return [cell for sheet in book for row in sheet.values for cell in row if isinstance(cell, str)]


def export_all(manager, study):
    files = {name: client_for(manager).get(f"{API}/studies/{study.pk}/exports/{name}") for name in FILES}
    assert {file.status_code for file in files.values()} == {200}
    with zipfile.ZipFile(io.BytesIO(files["charts.zip"].content)) as charts:
        assert all(ElementTree.fromstring(charts.read(name)).tag.endswith("svg") for name in charts.namelist())
    return {name: file.content for name, file in files.items()}


def test_pasted_control_characters_are_kept_and_break_no_export(manager, tmp_path):
    study = make_study(manager.project, count=2, games=1, name=PASTED, outputs={PASTED[::-1]: lambda turn: "go"})
    for _ in range(3):
        judge_all(study, make_member(manager.project, "evaluator"), comment=PASTED)
    client_for(manager).post(f"/p/main/studies/{study.pk}/people/1/", {"reason": PASTED})
    assert Participant.objects.get(number=1).reason == PASTED
    files = export_all(manager, study)
    assert json.loads(files["judgments.json"])[0]["comment"] == PASTED
    assert "one\ufffdtwo\ufffd\ufffd" in cells(files["judgments.xlsx"])
    assert any("one\ufffdtwo" in cell for cell in cells(files["statistics.xlsx"]))
    (tmp_path / "bundle.zip").write_bytes(files["bundle.zip"])
    call_command("recompute", tmp_path / "bundle.zip")


@pytest.mark.parametrize("sign", "a🙂")
def test_a_cell_that_excel_cannot_hold_says_that_it_is_cut(sign):
    [cell] = cells(write_workbook({"sheet": [[sign * 32_768]]}))
    assert cell.endswith(f"{sign}… [cut off: the CSV file has it all]")
    assert len(cell.encode("utf-16-le")) // 2 in (32_766, 32_767)


def test_an_error_that_quotes_bad_text_can_be_stored():
    assert str(InputError(HALF, NUL)) == "a\ufffdb: a\ufffdb"
