import pytest

from hdrgroup.agents.agent import Usage
from hdrgroup.errors import HdrGroupError
from hdrgroup.goals.judge import Judge, rule, same_model


def ask(*judges):
    return rule(judges, "A case", ["big-coder"], 60, lambda: None)


def test_the_first_independent_judge_that_answers_rules(judge):
    passed_over = [
        judge(503),
        judge("I think it is satisfied."),
        judge("satisfied", models=["maker/Big-Coder-4bit"]),
        judge("satisfied", loaded="big-coder"),
    ]
    ruling_one = judge("failed", models=["text-embed", "big-coder", "other"])
    spare = judge("satisfied")
    ruling = ask(*(Judge(each.url) for each in (*passed_over, ruling_one, spare)))
    assert (ruling.verdict, ruling.model, ruling.usage) == ("failed", "other", Usage(55, 0))
    assert len(ruling.passed_over) == 4 and not spare.asked


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ('```json\n{"verdict": "Satisfied"}\n```', "satisfied"),
        ('<think>{"verdict": "satisfied"}?</think>{"verdict": "failed"}', "failed"),
        ('<think>Perhaps {"verdict": "satisfied"}', "continue"),
        ('{"verdict": "not satisfied"}', "continue"),
    ],
)
def test_only_a_clear_verdict_counts(judge, answer, verdict):
    assert ask(Judge(judge(answer).url)).verdict == verdict


def test_a_key_comes_from_the_environment(judge, monkeypatch):
    server = judge("satisfied")
    keyed = Judge(server.url, "other", "JUDGE_KEY")
    assert "JUDGE_KEY is not set" in ask(keyed).passed_over[0]
    monkeypatch.setenv("JUDGE_KEY", "made-up")
    assert (ask(keyed).verdict, server.asked[0]["key"]) == ("satisfied", "Bearer made-up")
    for fields in [(server.url.replace("//", "//me:word@"),), (server.url, "", "sk-a-key"), ("a",)]:
        with pytest.raises(HdrGroupError, match="key_variable"):
            Judge(*fields)


def test_a_model_is_known_under_other_packaging():
    assert same_model("qwen3:8b", "mlx-community/Qwen3-8B-4bit")
    assert same_model("/models/Qwen3-8B-Instruct-Q4_K_M.gguf", "qwen3-8b")
    assert not same_model("qwen3:8b", "qwen3:4b")
    assert not same_model("", "")
