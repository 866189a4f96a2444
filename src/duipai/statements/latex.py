"""Turn a statement in LaTeX into plain text."""

import re
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

# The commands of olymp.sty, in which Polygon writes statements.
_OLYMP = {
    "InputFile": "Input",
    "OutputFile": "Output",
    "Example": "Examples",
    "Examples": "Examples",
    "Note": "Note",
    "Notes": "Note",
    "Scoring": "Scoring",
    "Interaction": "Interaction",
    "Constraints": "Constraints",
}


def latex_text(source: str) -> str:
    """Return the text with Markdown's headings and fences. Formulas stay as they are."""

    def fenced(code: str, label: str = "") -> str:
        return f"\n```{label}\n{code.strip()}\n```\n"

    def example(node: Any) -> str:
        sides = (re.sub(r"(?m)%$", "", side.latex_verbatim()[1:-1]) for side in node.nodeargd.argnlist)
        return "".join(map(fenced, sides, ("input", "output")))

    def heading(node: Any, l2tobj: Any) -> str:
        return f"\n# {l2tobj.nodelist_to_text(node.nodeargd.argnlist[-1:])}\n"

    def problem(node: Any, l2tobj: Any) -> str:
        given = [l2tobj.nodelist_to_text([part]) for part in node.nodelist[:5]]
        return "Time limit {3}\nMemory limit {4}\n".format(*given, *[""] * 5) + str(
            l2tobj.nodelist_to_text(node.nodelist)
        )

    grammar = latexwalker.get_default_latex_context_db()
    grammar.add_context_category(
        "olymp", [macrospec.MacroSpec("exmp", "{{"), macrospec.MacroSpec("t", "{")], prepend=True
    )
    texts: dict[str, Any] = {name: f"\n# {title}\n" for name, title in _OLYMP.items()}
    texts |= dict.fromkeys(("section", "subsection", "subsubsection", "paragraph"), heading)
    texts |= {"exmp": example, "t": "`%s`", "texttt": "`%s`"}
    environments = {"problem": problem, "verbatim": lambda node: fenced(node.nodeargd.verbatim_text)}
    meanings = latex2text.get_default_latex_context_db()
    meanings.add_context_category(
        "olymp",
        [latex2text.MacroTextSpec(*entry) for entry in texts.items()],
        [latex2text.EnvironmentTextSpec(*entry) for entry in environments.items()],
        prepend=True,
    )
    converter = latex2text.LatexNodes2Text(meanings, math_mode="verbatim")
    return str(converter.latex_to_text(source, latex_context=grammar))
