"""Reads the data folder of LibreOJ and SYZOJ, which `data.yml` describes."""

from dataclasses import replace
from pathlib import Path

from duipai.comparing.comparison import Comparison
from duipai.comparing.whitespace import Spacing
from duipai.data import Data
from duipai.folders import Folder
from duipai.formats.archive import written_in_cache
from duipai.formats.config import no_limits_note, unsupported
from duipai.formats.pairs import unlisted_notes
from duipai.formats.problem import ONLINE_JUDGE, Aggregation, Checker, Problem, Rules, StoredTest, subtask_of
from duipai.formats.yaml_config import Node, read_yaml
from duipai.judging.protocols import CheckerProtocol

RULES = Rules(flags=(ONLINE_JUDGE,))
_COMPARISON = Comparison("LibreOJ", Spacing.TOKENS_BY_FILLED_LINE)
_REFUSED = ("interactor", "userOutput")
_KEYS = ("subtasks", "inputFile", "outputFile", "specialJudge", "extraSourceFiles", "fullScore", *_REFUSED)
_WAYS = {"sum": Aggregation.SUM, "min": Aggregation.MIN, "mul": Aggregation.PRODUCT}


def read_package(path: Path) -> Problem:
    folder, root, notes = Folder(path.parent), read_yaml(path), list[str]()
    config = root.fields(_KEYS, notes)
    for key in sorted(config.keys() & _REFUSED):
        raise unsupported(key)

    def file(key: str, case: Node) -> Data:
        if key not in config:
            return b""
        return replace(config[key], text=config[key].text.replace("#", case.text, 1)).file_in(folder)

    subtasks = []
    for number, entry in enumerate(root.at("subtasks").items(), 1):
        tests = [
            StoredTest(case.text, file("inputFile", case), file("outputFile", case))
            for case in entry.at("cases").items()
        ]
        way = entry.at("type").choice(_WAYS)
        subtasks.append(subtask_of(str(number), entry.at("score").number(), tests, way))
    checker = config["specialJudge"].at("fileName").file_in(folder) if "specialJudge" in config else None
    return Problem(
        "LibreOJ",
        folder.path,
        tuple(subtasks),
        RULES,
        _COMPARISON,
        Checker(checker, CheckerProtocol.SYZOJ) if checker else None,
        solution_files=_extra_files(config["extraSourceFiles"], folder)
        if "extraSourceFiles" in config
        else (),
        notes=(*notes, *unlisted_notes("LibreOJ", folder.path, subtasks), no_limits_note("LibreOJ")),
    )


def _extra_files(listing: Node, folder: Folder) -> tuple[Path, ...]:
    """Return the files that a solution may include, under the names that the judge gives them."""
    entries = [entry for language in listing.items() for entry in language.at("files").items()]
    files = {entry.at("dest").file_name(): entry.at("name").file_in(folder) for entry in entries}
    return written_in_cache(files, "include")
