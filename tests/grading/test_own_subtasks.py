from support import write

import duipai


def test_the_settings_subtasks_score_the_tests_folder(folder):
    subtasks = "[[subtasks]]\nscore = 30\n[[subtasks]]\nscore = 70\nall-or-nothing = false\n"
    write({"duipai.toml": subtasks, "sol.py": "print(1)"})
    for name, answer in {"1-1": "1", "1-2": "2", "2-1": "1", "2-edge": "2"}.items():
        write({f"tests/{name}.in": "0", f"tests/{name}.ans": answer})
    assert [duipai.judge("sol.py", place).score for place in (".", "tests")] == [35, 35]
