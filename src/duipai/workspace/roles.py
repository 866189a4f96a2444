"""Which program in a folder is which."""

import os
import re
from collections.abc import Collection, Container, Iterable
from pathlib import Path

from duipai.comparing.named import parse_comparison
from duipai.errors import ConfigError
from duipai.i18n import _
from duipai.model import Role
from duipai.text import listed, without_bom
from duipai.toolchains.languages import load_languages
from duipai.toolchains.locate import Source
from duipai.workspace.setting_values import ROLE_OPTIONS
from duipai.workspace.settings import Settings

_STEMS = {
    Role.GENERATOR: "gen generator generate makedata maker make mkdata datamaker data rand random seed "
    "数据 造数据 生成器 数据生成器",
    Role.REFERENCE: "brute bf baoli bl bruteforce slow naive force ref reference 暴力",
    Role.SOLUTION: "sol solution solve code main my 正解",
    Role.CHECKER: "checker check spj chk",
    Role.VALIDATOR: "validator validate valid val",
    Role.INTERACTOR: "interactor",
}
_ROLE_OF_STEM = {stem: role for role, stems in _STEMS.items() for stem in stems.split()}
_ROLE_OF_CALL = {
    b"registerInteraction": Role.INTERACTOR,
    b"registerTestlibCmd": Role.CHECKER,
    b"registerValidation": Role.VALIDATOR,
    b"registerGen": Role.GENERATOR,
}
_OLD_LOOP_STEMS = {"duipai", "runer", "runner", "run", "pai", "stress", "对拍"}
# A loop starts other programs with their streams redirected, or compares files.
_OLD_LOOP = re.compile(
    rb"""\bsystem\s*\(\s*f?["'][^"'\n]*(?:[<>]\s*\w|\b(?:fc|diff)\s)|\bsubprocess\.\w+\("""
)
_STANDARD_STEMS = {"std", "标程"}
_SNIFFED_BYTES = 256 << 10


class Roles:
    """A folder's programs by role: those the user named, and those that their sources or names reveal."""

    def __init__(self, settings: Settings, without: Container[Path] = ()) -> None:
        self._folder, self._suffixes = settings.folder, load_languages(settings.languages)
        is_comparison = bool(settings.checker and parse_comparison(settings.checker))
        self._ruled_out = {
            role for role, out in ((Role.CHECKER, is_comparison), (Role.REFERENCE, settings.no_ref)) if out
        }
        named = {role: settings.source(role) for role in Role if role not in self._ruled_out}
        self._named = {role: source for role, source in named.items() if source}
        taken = {source.path.with_suffix("") for source in self._named.values()}
        self._claims: dict[Role | None, list[tuple[int, Path]]] = {}
        for path in _programs_in(self._folder, self._suffixes):
            if path not in without and (path.with_suffix("") not in taken or self._is_rival(path)):
                self._claim(path)

    def has(self, role: Role) -> bool:
        return role in self._named or (role in self._claims and role not in self._ruled_out)

    def revealed(self, role: Role) -> Source | None:
        """The one program that is plainly in this role."""
        if role in self._named or not self.has(role):
            return self._named.get(role)
        strongest = max(strength for strength, _path in self._claims[role])
        return _only(role, [path for strength, path in self._claims[role] if strength == strongest])

    def standard(self) -> Source | None:
        """The program called `std`, unless the user has named it as the reference."""
        if (named := self._named.get(Role.SOLUTION)) and named.path.stem.lower() in _STANDARD_STEMS:
            return named
        paths = [path for _strength, path in self._claims.get(None, [])]
        paths = [path for path in paths if path.stem.lower() in _STANDARD_STEMS]
        return _only(Role.SOLUTION, paths) if paths else None

    def cast(self, required: Collection[Role], optional: Iterable[Role] = ()) -> dict[Role, Source]:
        """The programs for these roles. `std`, and then the one program left, fill a role that is missing."""
        found = {role: source for role in (*required, *optional) if (source := self.revealed(role))}
        left = [path for _strength, path in self._claims.get(None, [])]
        standard = [path for path in left if path.stem.lower() in _STANDARD_STEMS]
        left = [path for path in left if path not in standard]
        vacant = [role for role in (Role.REFERENCE, Role.SOLUTION) if role in required and role not in found]
        if Role.REFERENCE in optional and Role.REFERENCE not in {*found, *self._ruled_out}:
            vacant.insert(0 if len(left) == 1 else len(vacant), Role.REFERENCE)
        # Where no reference is wanted, a program of the user's own naming is the solution, not std.
        if standard and vacant and not (vacant == [Role.SOLUTION] and left and Role.REFERENCE not in found):
            found[vacant[0]] = _only(vacant[0], standard)
        missing = [role for role in required if role not in found]
        if len(missing) == 1 and left:
            found[missing[0]] = _only(missing[0], left)
        elif missing:
            raise self._missing(missing[0], left)
        return {role: found[role] for role in Role if role in found}

    def _is_rival(self, path: Path) -> bool:
        """Whether it is a source of its own, like sol.py beside a named sol.cpp."""
        named = [source.path for source in self._named.values()]
        return path not in named and not any(_is_executable(file) for file in (path, *named))

    def _claim(self, path: Path) -> None:
        is_executable = _is_executable(path)
        with path.open("rb") as file:
            text = b"" if is_executable else without_bom(file.read(_SNIFFED_BYTES))
        stem = path.stem.strip().lower()
        if stem in _OLD_LOOP_STEMS or _OLD_LOOP.search(text):
            return
        words = {
            word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\x00-\x7f]+", path.stem)
        }
        by_words = {_ROLE_OF_STEM[word] for word in words & _ROLE_OF_STEM.keys()}
        by_words = by_words - {Role.SOLUTION} or by_words  # my_gen is a generator
        evidence = [
            next((role for call, role in _ROLE_OF_CALL.items() if call + b"(" in text), None),
            _ROLE_OF_STEM.get(stem),
            by_words.pop() if len(by_words) == 1 else None,
        ]
        weakness, role = next(((k, role) for k, role in enumerate(evidence) if role), (0, None))
        strength = -2 * weakness - is_executable + (role is not None and role is evidence[1])
        if role or not is_executable or stem in _STANDARD_STEMS:
            self._claims.setdefault(role, []).append((strength, path))

    def _missing(self, role: Role, left: list[Path]) -> ConfigError:
        message = _("No {role} was found in {folder}.").format(role=role.word, folder=self._folder)
        hint = _("Call it {name}.cpp (or .py, .java and so on), or give it with --{option}.").format(
            name=_STEMS[role].split()[0], option=ROLE_OPTIONS[role]
        )
        if disguised := [
            path for path in self._folder.glob("*.*.txt") if Path(path.stem).suffix in self._suffixes
        ]:
            renaming = _("{name} is a text file. Remove the ending .txt, which Windows may be hiding.")
            hint += "\n" + renaming.format(name=disguised[0].name)
        if role is Role.REFERENCE:
            hint += "\n" + _("To look only for crashes and timeouts, use --no-ref.")
        unplaced = _("Programs without a role: {names}").format(names=_listed(left))
        return ConfigError(message, hint, unplaced if left else "")


def _only(role: Role, paths: list[Path]) -> Source:
    if len(paths) > 1:
        raise ConfigError(
            _("More than one program could be the {role}: {names}.").format(
                role=role.word, names=_listed(paths)
            ),
            _("Choose one, like this: --{option} {name}").format(
                option=ROLE_OPTIONS[role], name=paths[0].name
            ),
        )
    return Source(paths[0].name, paths[0])


def _listed(paths: list[Path]) -> str:
    return listed([path.name for path in paths])


def _programs_in(folder: Path, suffixes: Container[str]) -> list[Path]:
    """The sources, and the executables that have none."""
    files = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    sources = [path for path in files if path.suffix.lower() in suffixes]
    stems = {path.stem.lower() for path in sources}
    return sources + [path for path in files if path.stem.lower() not in stems and _is_executable(path)]


def _is_executable(path: Path) -> bool:
    if os.name == "nt":
        return path.suffix.lower() == ".exe"
    # Every file on a Windows drive has the permission, so the content has to agree.
    if path.suffix.lower() not in ("", ".exe", ".sh") or not os.access(path, os.X_OK):
        return False
    with path.open("rb") as file:
        return file.read(4).startswith((b"\x7fELF", b"#!", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"))
