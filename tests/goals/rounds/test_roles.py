from pathlib import Path

import pytest

from hdrgroup.agents.agent import AgentSettings, TurnFailed
from hdrgroup.goals.answers import read_answer
from hdrgroup.goals.rounds.roles import ask, ask_for
from hdrgroup.goals.rounds.settings import Role
from hdrgroup.goals.rounds.tasks import Idea, Ideas, Triage
from hdrgroup.goals.runs import find_run
from hdrgroup.goals.session import GoalSession

IDEAS = '{"hypotheses": [{"hypothesis": "A {brace}", "plan": "two\nlines"}]}'


@pytest.fixture
def session(workspace):
    """Of a run whose agent, from its second turn on, is this script."""

    def open_session(script, *settings):
        script = f"touch done; [ $TURN = 1 ] && exit\n{script}"
        workspace.run("Make the file", script, *settings, "--check", "test -e done")
        return GoalSession(find_run(Path()))

    return open_session


@pytest.mark.parametrize(
    "answer",
    [IDEAS, f"Here:\n```json\n{IDEAS}\n```\nDone {{sic}}.", f'{{"hypotheses": []}} No: {IDEAS}'],
)
def test_the_last_object_that_fits_is_read(answer):
    assert read_answer(answer, Ideas) == Ideas([Idea("A {brace}", "two\nlines")])


@pytest.mark.parametrize("answer", ["", IDEAS[:-2], '{"hypotheses": 3}', '{"a":' * 2000])
def test_nonsense_is_no_answer(answer):
    assert read_answer(answer, Ideas) is None


def test_half_a_surrogate_pair_does_no_harm():
    assert read_answer(r'{"comparison": "\ud83d"}', Triage).comparison == "?"


def test_an_answer_that_cannot_be_read_is_asked_for_once_more(session, workspace):
    opened = session("""[ $TURN = 3 ] && echo '{"comparison": "Now"}' || echo Hm""")
    assert ask_for(opened, "triage", Path(), "Compare.", Triage).comparison == "Now"
    assert "had no such object" in workspace.prompts()[2]
    with pytest.raises(TurnFailed, match="neither"):
        ask_for(opened, "triage", Path(), "Compare.", Triage)


def test_a_role_that_hangs_is_cut_off_by_its_own_budget(session):
    opened = session("sleep 600", "rounds.worker.budgets.minutes=0.005")
    with pytest.raises(TurnFailed, match=r"rounds\.worker\.budgets\.minutes is spent"):
        ask(opened, "worker 1", Path(), "Build.")


def test_a_role_has_its_own_prompt_and_leaves_no_process(session, workspace, tmp_path):
    (tmp_path / "mine.md").write_text("\ufeffMind {the} $gap.\r\n")
    opened = session(
        "sleep 600 & echo $! > $OUTSIDE/pid", f"rounds.worker.prompt={tmp_path}/mine.md"
    )
    ask(opened, "worker 1", Path(), "Build.")
    assert workspace.prompts()[1] == "Mind {the} $gap.\n\nBuild.\n"
    assert not workspace.lives(workspace.pid())


def test_a_role_on_another_backend_inherits_nothing():
    run = AgentSettings("claude", "large", permission_mode="auto")
    small, other = AgentSettings(model="small"), AgentSettings("codex")
    assert Role(small).agent_in(run) == AgentSettings("claude", "small", permission_mode="auto")
    assert Role(other).agent_in(run) == other


def test_a_role_waits_out_a_limit_on_no_budget_of_its_own(session, workspace):
    settings = "rounds.worker.budgets.minutes=0.02", "retry_seconds=1.3"
    script = "[ $TURN = 2 ] && exit 75; echo $HDRGROUP_EFFORT"
    opened = session(script, *settings, "rounds.worker.agent.effort=high")
    assert (ask(opened, "worker 1", Path(), "Build."), opened.state.turns) == ("high", 2)
