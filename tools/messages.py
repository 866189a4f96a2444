"""Updates the Chinese catalogue from the source, compiles it, and lists what is left to translate."""

import sys
from pathlib import Path

import polib

PACKAGE = Path(__file__).parent.parent / "src" / "duipai"
CATALOGUE = PACKAGE / "locale" / "zh" / "LC_MESSAGES" / "duipai.po"


def read_catalogue() -> polib.POFile:
    return polib.pofile(str(CATALOGUE), encoding="utf-8", wrapwidth=0)


def compile_catalogue() -> Path:
    compiled, data = CATALOGUE.with_suffix(".mo"), read_catalogue().to_binary()
    if not compiled.exists() or compiled.read_bytes() != data:
        compiled.write_bytes(data)
    return compiled


def marked_in(folder: Path) -> dict[str, polib.POEntry]:
    """Return an entry without a translation for each message that the code and the pages mark."""
    from babel.messages.extract import extract_from_dir  # a build does not need it

    methods = [("**.py", "python"), ("**.html", "jinja2")]
    found = extract_from_dir(folder, methods, keywords={"_": None, "ngettext": (1, 2)})
    entries = (
        polib.POEntry(msgid=message)
        if isinstance(message, str)
        else polib.POEntry(msgid=message[0], msgid_plural=message[1], msgstr_plural={0: ""})
        for _file, _line, message, _comments, _context in found
    )
    return {entry.msgid: entry for entry in entries}


def wanted_entries() -> list[polib.POEntry]:
    """Return all of our messages, and those of Click that the catalogue has, with their translations."""
    import click

    known = {entry.msgid: entry for entry in read_catalogue()}
    wanted = {key: entry for key, entry in marked_in(Path(click.__file__).parent).items() if key in known}
    wanted |= marked_in(PACKAGE)
    for key in wanted.keys() & known.keys():
        if wanted[key].msgid_plural:
            wanted[key].msgstr_plural = {0: translation_of(known[key])}
        else:
            wanted[key].msgstr = translation_of(known[key])
    return [wanted[key] for key in sorted(wanted)]


def translation_of(entry: polib.POEntry) -> str:
    return entry.msgstr or entry.msgstr_plural.get(0, "")  # Chinese has one form for every count


def update() -> str:
    """Update the catalogue, and return what is left to do."""
    catalogue, wanted = read_catalogue(), wanted_entries()
    keys = {entry.msgid for entry in wanted}
    removed = [f"Removed:\n{entry}" for entry in catalogue if entry.msgid not in keys]
    catalogue[:] = wanted
    catalogue.save(newline="\n")
    compile_catalogue()
    return "\n".join([*removed, *(f"Translate:\n{entry}" for entry in wanted if not translation_of(entry))])


if __name__ == "__main__":
    sys.stdout.write(update())
