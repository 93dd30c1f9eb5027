import pytest

from hdrgroup.agents.agent import Usage
from hdrgroup.errors import HdrGroupError
from hdrgroup.goals.judge import Judge, same_model
from hdrgroup.goals.judge.panel import Panel


def ask(*judges):
    return Panel(judges, 60).rule("A case", ["big-coder"], lambda: None)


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
        ('It returns {} when empty. {"verdict": "satisfied"}', "satisfied"),
        ('A draft: {"verdict": "satisfied"}, but...', "continue"),
        ('{"verdict": "not satisfied"}', "continue"),
    ],
)
def test_only_a_clear_verdict_counts(judge, answer, verdict):
    assert ask(Judge(judge(answer).url)).verdict == verdict


def test_reasoning_is_read_only_if_there_is_no_other_answer(judge):
    server = judge("satisfied")
    server.message = lambda answer: {"content": "", "reasoning_content": answer}
    assert ask(Judge(server.url)).verdict == "satisfied"
    server.message = lambda answer: {"content": answer, "reasoning_content": '{"verdict":"failed"}'}
    assert ask(Judge(server.url)).verdict == "satisfied"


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
    assert same_model("gpt-5", "gpt-5-2025-08-07") and not same_model("gpt-5", "gpt-5-mini")
    assert same_model("claude-sonnet-4-5[1m]", "claude-sonnet-4-5-20250929")
    assert not same_model("qwen3:8b", "qwen3:4b")
    assert not same_model("", "")


def test_the_loaded_model_judges_and_never_one_that_cannot_chat(judge):
    cache = ["mlx-community/whisper-tiny", "mlx-community/Other-8B"]
    assert ask(Judge(judge("satisfied", models=cache).url)).model == "default_model"
    unknown = judge("satisfied", models=cache, refuse=lambda asked: "/" not in asked["model"])
    assert ask(Judge(unknown.url)).model == cache[1]
    shared = judge("satisfied", models=[*cache, "big-coder"])  # the loaded one may be the agent's
    assert ask(Judge(shared.url)).model == cache[1]


def test_a_parameter_that_a_model_refuses_is_left_out(judge):
    def refuse(asked):
        return next(
            (f"Unsupported: '{n}'" for n in ("max_tokens", "temperature") if n in asked), ""
        )

    server = judge("satisfied", refuse=refuse)
    assert ask(Judge(server.url)).verdict == "satisfied" and "response_format" in server.asked[0]
    (why,) = ask(Judge(judge("satisfied", refuse=lambda asked: "No credit.").url)).passed_over
    assert "HTTP 400" in why and "No credit." in why


def test_an_answer_that_is_cut_off_is_named_and_counted(workspace, judge):
    options = "patience=1", "--judge", judge("<think>Let me see...").url
    assert "was cut off" in workspace.run("Write it", "true", *options, status=1)
    assert workspace.status()["budgets"]["tokens"]["at_least"] == 55 * (3 + 1)  # with the probes


def test_a_judge_that_approves_unmet_work_is_passed_over_and_tried_only_once(workspace, judge):
    weak, sound = judge("satisfied", weak=["judge-model"]), judge("continue", "satisfied")
    assert "too weak" in workspace.run("Write it", "true", "--judge", weak.url, status=2)
    workspace.run("Write it", "true", "--judge", weak.url, "--judge", sound.url)
    assert (len(weak.probed), weak.asked, len(sound.probed), len(sound.asked)) == (2, [], 3, 2)


def test_prose_alone_is_refused_without_a_judge(workspace, silent_url):
    assert "none is set" in workspace.run("Write it", "true", status=2)
    options = "judge_seconds=0.1", "--judge", silent_url
    assert "timed out" in workspace.run("Write it", "true", *options, status=2)
    assert not workspace.prompts() and "no goal run" in workspace("goal", "status", status=2)
