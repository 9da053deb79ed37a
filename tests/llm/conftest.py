import pytest

from tests.llm.server import ChatServer


@pytest.fixture
def server(here, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ChatServer() as server:
        yield server
