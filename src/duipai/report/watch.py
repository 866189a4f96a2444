"""Shows each search of `--watch` in turn, and what it waits for."""

import time
from contextlib import ExitStack

from rich.console import Console
from rich.rule import Rule
from rich.text import Text

from duipai.errors import DuipaiError
from duipai.i18n import _
from duipai.report.progress import SearchDisplay
from duipai.report.terminal import error_report, plain, short_path
from duipai.search.results import StressResult
from duipai.search.watch import Changed, Waiting, WatchEvent
from duipai.text import listed


class WatchDisplay(ExitStack):
    """Shows each search of a watch in turn, with a rule between two."""

    def __init__(self, console: Console) -> None:
        super().__init__()
        self._console = console
        self._search = self.enter_context(SearchDisplay(console))

    def show(self, event: WatchEvent) -> None:
        match event:
            case Changed(paths):
                self.close()
                names = listed(list(map(short_path, paths)), most=4)
                heading = _("{time}  saved {names}").format(time=time.strftime("%H:%M:%S"), names=names)
                self._console.print(Text(), Rule(plain(heading), characters="-", style="dim", align="left"))
                self._search = self.enter_context(SearchDisplay(self._console))
            case Waiting(outcome):
                self.finish(outcome)
                self._console.print(Text(_("Waiting for a save. Ctrl-C ends."), "cyan"))
            case _:
                self._search.show(event)

    def finish(self, outcome: StressResult | DuipaiError) -> None:
        self.close()
        if isinstance(outcome, DuipaiError):
            self._console.print(error_report(outcome))
        else:
            self._search.finish(outcome)
