"""Reading text as people save it, and writing it without risk."""

import os
import stat

import pytest

from hearts_env import InputError
from hearts_env.textfile import open_text, replacing_text

TEXT = "name: Søren – “x”\nseed: 1\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, modes or named pipes")


def read(path):
    with open_text(path) as file:
        return file.read()


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        *((mark, name) for name in ("utf-8", "utf-16-le", "utf-16-be") for mark in ("", "\ufeff")),
        ("\ufeff", "utf-32-le"),
        ("\ufeff", "utf-32-be"),
        ("", "cp1252"),
    ],
)
def test_every_usual_encoding_gives_the_same_text(tmp_path, mark, encoding, newline):
    path = tmp_path / "café menu.txt"
    path.write_bytes((mark + TEXT.replace("\n", newline)).encode(encoding))
    assert read(path) == read(str(path)) == TEXT


def test_what_cannot_be_read_is_refused_by_name(tmp_path):
    (tmp_path / "picture").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    (tmp_path / "weights").write_bytes(b'8\0\0\0\0\0\0\0{"a": 1}')
    (tmp_path / "folder").mkdir()
    reasons = {
        "picture": "not a text file",
        "weights": "not a text file",
        "folder": "it is a folder",
        "missing": "no such file",
        "nul\0": "cannot be read",
    }
    for name, reason in reasons.items():
        with pytest.raises(InputError, match=f"{name}: .*{reason}"):
            open_text(tmp_path / name)


def test_what_cannot_be_written_is_refused_by_name(tmp_path):
    for path, reason in ((tmp_path, "it is a folder"), (tmp_path / "a" / "b", "does not exist")):
        with pytest.raises(InputError, match=reason), replacing_text(path):
            pytest.fail("the block must not run")


@posix_only
def test_writing_keeps_a_link_and_the_files_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(mode=0o600)
    link.symlink_to(real)
    with replacing_text(link) as file:
        file.write(TEXT)
    assert link.is_symlink() and read(real) == TEXT and stat.S_IMODE(real.stat().st_mode) == 0o600


@posix_only
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    with replacing_text(tmp_path / "pipe") as file:
        file.write(TEXT)
    assert os.read(reader, 100).decode() == TEXT and (tmp_path / "pipe").is_fifo()
    os.close(reader)
