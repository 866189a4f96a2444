from duipai.toolchains.installs import folders_in

INSTALLED = [
    "Dev-Cpp/MinGW64/bin",
    "Embarcadero/Dev-Cpp/TDM-GCC-64/bin",
    "CodeBlocks/MinGW/bin",
    "RedPanda-Cpp/MinGW64/bin",
    "msys64/ucrt64/bin",
    "Python/Python39",
    "Python/Python312",
    "软件/小熊猫/MinGW64/bin",
    "Other/bin",
]


def test_the_usual_installs_are_found_with_the_newer_first(tmp_path):
    for name in INSTALLED:
        (tmp_path / name).mkdir(parents=True)
    folders = folders_in([tmp_path / "absent", tmp_path], [tmp_path / "软件/小熊猫"])
    found = [name for folder in folders if (name := folder.relative_to(tmp_path).as_posix()) in INSTALLED]
    assert found == [INSTALLED[at] for at in (4, 3, 2, 1, 0, 6, 5, 7)]
