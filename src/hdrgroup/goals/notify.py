"""Calls the user's command when a run ends."""

import logging
import os

from hdrgroup.goals.events import Ended
from hdrgroup.goals.session import GoalSession
from hdrgroup.processes import SHELL, within
from hdrgroup.processes.child import run
from hdrgroup.redaction import redact

NOTIFY_SECONDS = 60.0

log = logging.getLogger(__name__)


def notify(session: GoalSession, ended: Ended) -> None:
    if command := session.settings.on_end.strip():
        told = {
            "HDRGROUP_GOAL_RUN": session.run.id,
            "HDRGROUP_ENDING": ended.ending,
            "HDRGROUP_REASON": redact(ended.reason).replace("\0", ""),
        }
        folder = session.run.origin or session.run.workspace
        done = run([*SHELL, command], folder, os.environ | told, within(NOTIFY_SECONDS))
        if done.status != 0:
            log.warning("the on_end command failed: %s", done.complaint)
