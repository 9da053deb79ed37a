import signal

import pytest

from benchmarks.served import Served
from tests.machine import need_sandbox


@pytest.fixture
def serve(here, write):
    """Start `referee serve` on a config's text. It must leave no traceback, and print no link."""
    need_sandbox()
    served = Served(here)

    def serve(config):
        write("contest.yaml", config)
        served.start()
        return served

    yield serve
    if served.log.exists():
        served.stop(signal.SIGKILL)
        assert not any(
            word in served.log.read_text() for word in ("Traceback", "/team/", "/organiser/")
        )
