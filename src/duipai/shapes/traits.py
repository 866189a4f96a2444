"""The qualities by which code outside `rules/` tells rules apart."""

from enum import Flag, auto


class Trait(Flag):
    """What the rest of the code may know of a rule, in place of its name."""

    NONE = 0
    GRAPH = auto()  # its first two lists are the ends of edges
    DIRECTED = auto()
    CONNECTED = auto()
    FOREST = auto()
    TREE = auto()
    ACYCLIC = auto()
    LOOPLESS = auto()
    SIMPLE = auto()
    CHILDREN = auto()  # its two lists are the children of each row's vertex
    DISTINCT = auto()  # no row of its lists occurs twice
    TALLIED = auto()  # it says how often values occur, wherever they stand
    EVEN = auto()  # its values all occur equally often
    ORDER = auto()
    WHOLE_WORDS = auto()  # given many strings, it speaks of those and not of their letters
    EACH_WORD = auto()  # each string obeys it alone
    FORMAT = auto()  # its strings have limits that it does not state, as times and dates do
    BY_ROWS = auto()  # its lists run side by side, with None in the rows that lack the name
    NESTED = auto()  # its values open and close, as brackets do
    BORDER = auto()
