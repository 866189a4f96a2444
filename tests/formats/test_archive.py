import stat
import struct
import zipfile
import zlib
from pathlib import Path

import pytest

from duipai.errors import ConfigError
from duipai.formats import archive
from duipai.formats.recognition import open_problem

pytestmark = pytest.mark.usefixtures("folder")


def zipped(files, links=None):
    with zipfile.ZipFile("p.zip", "w", zipfile.ZIP_DEFLATED) as opened:
        for name, content in files.items():
            opened.writestr(name, content)
        for name, target in (links or {}).items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFLNK | 0o777) << 16
            opened.writestr(entry, target)
    return Path("p.zip")


def contents(path):
    with open_problem(path) as problem:
        return {test.name: test.answer.read_text() for test in problem.tests}


def folder_of(path):
    with archive.unpacked(path) as folder:
        return folder


def test_a_small_zip_keeps_its_folder_until_it_changes():
    first = folder_of(zipped({"1.in": "a"}))
    assert first.exists() and folder_of(Path("p.zip")) == first != folder_of(zipped({"1.in": "b"}))


def test_a_large_zip_is_removed(monkeypatch):
    monkeypatch.setattr(archive, "_MOST_KEPT_BYTES", 1)
    assert not folder_of(zipped({"1.in": "large"})).exists()


def test_backslashes_links_and_macos_litter():
    files = {"p\\1.in": "", "p\\1.out": "a", "p/2.in": "", "__MACOSX/p/._1.in": ""}
    assert contents(zipped(files, {"p/2.out": "1.out"})) == {"1": "a", "2": "a"}


def test_names_in_the_chinese_code_page():
    path = zipped({"XXXXXXXX1.in": "", "XXXXXXXX1.out": "a"})
    path.write_bytes(path.read_bytes().replace(b"XXXXXXXX", "测试数据".encode("gbk")))
    assert contents(path) == {"测试数据1": "a"}


def test_a_name_that_winrar_repeats_in_unicode():
    saved, name = "数据1.in".encode("gbk"), "数据1.in".encode()
    entry = zipfile.ZipInfo("XXXX1.in")
    entry.extra = struct.pack("<HHBL", 0x7075, 5 + len(name), 1, zlib.crc32(saved)) + name
    with zipfile.ZipFile("p.zip", "w") as opened:
        opened.writestr(entry, "")
    Path("p.zip").write_bytes(Path("p.zip").read_bytes().replace(b"XXXX1.in", saved))
    assert (folder_of(Path("p.zip")) / "数据1.in").exists()


@pytest.mark.parametrize("name", ["../1.in", "a\\..\\..\\1.in", "/1.in", "C:1.in"])
def test_an_entry_may_not_leave_the_folder(name):
    with pytest.raises(ConfigError, match="leads out of its folder"):
        folder_of(zipped({name: ""}))


def test_a_link_may_not_leave_the_folder():
    with pytest.raises(ConfigError, match="leads out of its folder"):
        folder_of(zipped({}, {"1.in": "2.in", "2.in": "../p.zip"}))


def test_a_zip_past_the_size_is_refused(monkeypatch):
    monkeypatch.setattr(archive, "MOST_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(ConfigError, match="would unpack to 2 MiB"):
        folder_of(zipped({"1.in": bytes(2 << 20)}))
