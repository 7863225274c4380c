import pytest

from tests.support.command_line import CommandLine


@pytest.fixture
def rollbook(server, tmp_path, monkeypatch):
    """Commands on the shared server's database, run from an empty folder."""
    monkeypatch.chdir(tmp_path)
    return CommandLine(tmp_path / "data", server.database_url)
