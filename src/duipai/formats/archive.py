"""Puts a package's files in the cache, and keeps a zip from leaving its folder or filling the disk."""

import lzma
import os
import shutil
import stat
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from duipai.data import Data, digest_of, head_of, write_data
from duipai.errors import ConfigError
from duipai.folders import is_inside
from duipai.i18n import _
from duipai.scratch import scratch_folder
from duipai.text import decode
from duipai.toolchains.cache import cache_root, draft_entry, find_entry, key_of, publish
from duipai.toolchains.eviction import EntryKind

MOST_UNPACKED_BYTES = 8 << 30
MOST_ENTRIES = 250_000
MOST_DEPTH = 32
_CACHE_KIND: EntryKind = "packages"
_MOST_KEPT_BYTES = 128 << 20
_LONGEST_LINK = 4096
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, OSError, ValueError)


@contextmanager
def unpacked(archive: Path) -> Iterator[Path]:
    """Yield a folder of the zip's name that holds its files.

    A small zip stays in the cache: a build is known by its source's folder, so that must not change.
    """
    with _opened(archive) as opened:
        is_small = sum(entry.file_size for entry in opened.infolist()) <= _MOST_KEPT_BYTES
    if is_small:
        yield unpacked_in_cache(archive)
        return
    with scratch_folder() as place:
        yield _unpack_into(Path(place), archive)


def unpacked_in_cache(archive: Path) -> Path:
    """Return a folder of the zip's name that holds its files."""
    key = key_of(archive.name, digest_of(archive))
    if not (entry := find_entry(_CACHE_KIND, key)):
        with draft_entry(_CACHE_KIND) as draft:
            _unpack_into(draft, archive)
            entry = publish(draft, key)
    return entry / _folder_name(archive)


def written_in_cache(files: Mapping[str, Data], name: str) -> tuple[Path, ...]:
    """Write files that a judge renames or rewrites to a folder of this name, and return their paths."""
    key = key_of(name, [(file, digest_of(data)) for file, data in files.items()])
    if not (entry := find_entry(_CACHE_KIND, key)):
        with draft_entry(_CACHE_KIND) as draft:
            for file, data in files.items():
                (draft / name / file).parent.mkdir(parents=True, exist_ok=True)
                write_data(data, draft / name / file)
                if head_of(data, 2) == b"#!":
                    (draft / name / file).chmod(0o755)
            entry = publish(draft, key)
    return tuple(entry / name / file for file in files)


def is_cached(path: Path) -> bool:
    return is_inside(path, cache_root() / _CACHE_KIND)


def _folder_name(archive: Path) -> str:
    return archive.stem.strip(".") or "problem"


def _unpack_into(place: Path, archive: Path) -> Path:
    with _opened(archive) as opened:
        _unpack(opened, archive.name, folder := place / _folder_name(archive))
    return folder


@contextmanager
def _opened(archive: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(archive) as opened:
            yield opened
    except _DAMAGE as error:
        raise ConfigError(
            _("{archive} cannot be unpacked: {reason}").format(archive=archive.name, reason=error),
            _("Download it again, or unpack it yourself and give the folder."),
        ) from error


def _unpack(opened: zipfile.ZipFile, name: str, folder: Path) -> None:
    entries = opened.infolist()
    # `zipfile` never yields more than an entry declares, so the declared sizes can be trusted.
    _check_size(name, len(entries), sum(entry.file_size for entry in entries))
    if any(entry.flag_bits & _ENCRYPTED for entry in entries):
        raise _refusal(_("{archive} is protected by a password.").format(archive=name))
    targets = [_target(written, name, folder) for written in _names_of(entries)]
    links = {}
    for entry, target in zip(entries, targets, strict=True):
        if entry.filename.endswith(("/", "\\")):
            target.mkdir(parents=True, exist_ok=True)
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        mode = entry.external_attr >> 16
        with opened.open(entry) as source:
            if stat.S_ISLNK(mode):
                links[target] = decode(source.read(_LONGEST_LINK))
                continue
            with target.open("xb") as copy:
                shutil.copyfileobj(source, copy)
        if mode & stat.S_IXUSR:
            target.chmod(0o755)
    _restore_links(links, name, folder)


def _check_size(name: str, count: int, size: int) -> None:
    if count > MOST_ENTRIES:
        message = _("{archive} holds {count} files, and at most {most} are unpacked.")
        raise _refusal(message.format(archive=name, count=count, most=MOST_ENTRIES))
    if size > MOST_UNPACKED_BYTES:
        message = _("{archive} would unpack to {size} MiB, and at most {most} MiB are unpacked.")
        raise _refusal(message.format(archive=name, size=size >> 20, most=MOST_UNPACKED_BYTES >> 20))


def _names_of(entries: list[zipfile.ZipInfo]) -> list[str]:
    """Decode the entries' names.

    Windows stores names in its own code page, which `zipfile` takes for the American one.
    """
    # `filename` may have been replaced from an extra field, and on Windows has lost its backslash bytes.
    unmarked = [entry.orig_filename for entry in entries if not entry.flag_bits & _UTF8_NAME]
    mended = iter(decode("\n".join(unmarked).encode("cp437")).split("\n"))
    return [entry.filename if entry.flag_bits & _UTF8_NAME else next(mended, "") for entry in entries]


def _target(written: str, name: str, folder: Path) -> Path:
    path = PureWindowsPath(written)
    if path.anchor or ".." in path.parts or (os.name == "nt" and ":" in written):
        raise _escape(name, written)
    if len(path.parts) > MOST_DEPTH:
        message = _("{archive} has folders nested more than {most} deep.")
        raise _refusal(message.format(archive=name, most=MOST_DEPTH))
    return folder.joinpath(*path.parts)


def _restore_links(links: dict[Path, str], name: str, folder: Path) -> None:
    """Turn symbolic links, by which Kattis packages share tests, into hard links to our own copies."""
    for link in links:
        target = link
        for _hop in range(MOST_DEPTH):
            if target in links:
                target = Path(os.path.normpath(target.parent / links[target]))
        if not is_inside(target, folder):
            raise _escape(name, link.relative_to(folder).as_posix())
        if not target.is_file():
            message = _("In {archive}, the link {entry} does not lead to a file.")
            raise _refusal(message.format(archive=name, entry=link.relative_to(folder).as_posix()))
        os.link(target, link)


def _escape(name: str, entry: str) -> ConfigError:
    return ConfigError(
        _("{archive} is refused: its entry {entry} leads out of its folder.").format(
            archive=name, entry=entry
        ),
        _("Ask its author for a zip that holds only the problem's own files."),
    )


def _refusal(message: str) -> ConfigError:
    return ConfigError(message, _("If you trust it, unpack it yourself and give the folder."))
