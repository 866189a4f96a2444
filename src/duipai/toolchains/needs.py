"""The user's files that a program cannot be built or run without."""

import os
from collections.abc import Sequence
from pathlib import Path

from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import Source


def files_needed(source: Source, builder: Builder, include_folders: Sequence[Path] = ()) -> set[Path]:
    """Its source, headers, modules and data files, and their folder. A command on PATH is not the user's."""
    program = builder.build(source, include_folders=include_folders)
    paths = [*program.files_read, *(Path(word) for word in source.arguments if os.path.isabs(word))]
    paths += [program.home / name for name in program.file_names]
    if not source.home:
        paths += [source.path, *source.linked, source.path.with_name("testlib.h")]
    return {program.home, *(Path(os.path.abspath(path)) for path in paths if os.path.isfile(path))}
