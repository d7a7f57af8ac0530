"""`generate --model chat`."""

import json

import pytest
from django.core.management import CommandError, call_command

from evaluation.protocol.chat_prompts import DEFAULT_PROMPT
from tests.factories import make_chat_games, make_cube_games, make_games
from tests.parser_worker.ml.chat.chat_server import error, prompt_of, reasoning_model, reply

ARGUMENTS = ("generate", "--model", "chat", "--chat", "chat.json", "--split", "val")


@pytest.fixture
def game(server, project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "chat.json").write_text('{"model": "stand-in"}')
    return make_games(project, 1, "val")[0]


def generate(tmp_path, *more):
    call_command(*ARGUMENTS, "-o", "out.jsonl", *more)
    return [json.loads(line)["text"] for line in (tmp_path / "out.jsonl").read_text().splitlines()]


def test_it_resumes(server, game, tmp_path, capsys):
    server.script = [reply("one"), reply("two"), {"status": 401}]
    with pytest.raises(CommandError, match="answered 401"):
        generate(tmp_path)
    assert not (tmp_path / "out.jsonl").exists()
    assert "Tokens used: 200 in and 20 out." in capsys.readouterr().out
    call_command("generate", "--model", "planner", "--split", "val", "-o", "out.jsonl")  # leaves the replies alone
    with (tmp_path / "out.jsonl.partial").open("ab") as journal:
        journal.write(b'\n{"text": "cut off in \xc3"')
    said = generate(tmp_path)
    assert said[:3] == ["one", "two", "reply 4"]
    assert len(said) == len(server.asked) - 1 == game.version.architect_messages
    assert f"Tokens used: {100 * len(said):,} in" in capsys.readouterr().out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["chat.json", "out.jsonl"]


def test_it_goes_on_from_the_journal_of_0_1_0(server, game, tmp_path):
    how = {"model": "stand-in", "prompt": DEFAULT_PROMPT, "temperature": 0.0, "max_tokens": 200, "sent": "?"}
    line = {"game": game.name, "utterance": 0, "system": "stand-in", "text": "paid for", "provenance": how}
    other = line | {"utterance": 1, "provenance": how | {"temperature": 1.0}}
    (tmp_path / "out.jsonl.partial").write_text(f"\n{json.dumps(line)}\n{json.dumps(other)}")
    assert generate(tmp_path)[:2] == ["paid for", "reply 1"]


def test_it_lists_what_it_skips_and_asks_again_only_when_told(server, game, tmp_path, capsys):
    count = game.version.architect_messages
    server.script = [reply("one"), error(400, "Too long"), reply(None, refusal="No.")]
    for _ in range(2):
        assert len(generate(tmp_path)) == count - 2
        assert f"Skipped {game.name}, utterance 2: the model refused (No)." in capsys.readouterr().err
        assert len(server.asked) == count
    assert generate(tmp_path, "--ask-again")[:3] == ["one", f"reply {count + 1}", f"reply {count + 2}"]


def test_it_says_when_it_waits_for_the_rate_limit(server, game, tmp_path, capsys):
    server.script = [{"status": 429, "headers": {"Retry-After": "2.5"}}]
    assert generate(tmp_path)[0] == "reply 2"
    assert "the endpoint limits its rate" in capsys.readouterr().err


def test_a_trial_shows_the_prompt_the_reply_and_the_tokens(server, game, tmp_path, capsys):
    server.behave = reasoning_model
    call_command(*ARGUMENTS, "--try")
    printed, notes = capsys.readouterr()
    assert "refuses the temperature 0, so none is sent" in notes
    for shown in (prompt_of(server.asked[-1]), "Reply: now a red one", "100 in and 910 out", "max_completion_tokens"):
        assert shown in printed
    assert [path.name for path in tmp_path.iterdir()] == ["chat.json"]


def test_it_asks_for_a_corpus_with_no_world_and_no_split(server, game, project, tmp_path):
    make_chat_games(project, 2)
    make_cube_games(project, 1)
    assert len(generate(tmp_path, "--split", "none", "--corpus", "Visites")) == 6
    assert {prompt_of(each).split(".")[0] for each in server.asked} == {
        "You are the Guide in a conversation with the Visiteur"
    }
    assert len(generate(tmp_path, "--split", "none", "--corpus", "Cubes")) == 3


def test_it_asks_nothing_until_one_of_several_corpora_is_chosen(server, game, project, tmp_path):
    make_chat_games(project, 1, "val")
    with pytest.raises(CommandError, match=r"“MDC” and “Visites” in the val split\. Choose one with --corpus NAME"):
        generate(tmp_path)
    assert server.asked == []
