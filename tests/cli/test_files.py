import pytest

from service.cli.failures import Failure
from service.cli.files import AlreadyThere, written


def test_an_interrupted_write_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "log").write_text("old")
    with pytest.raises(KeyboardInterrupt), written(path, replace=True) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("log", "old")]


def test_a_file_that_appears_meanwhile_is_not_overwritten(tmp_path):
    with pytest.raises(AlreadyThere), written(path := tmp_path / "log") as file:
        file.write(b"ours")
        path.write_text("theirs")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["theirs"]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(Failure, match=r"Cannot write in .*gone"), written(tmp_path / "gone/log"):
        pass
