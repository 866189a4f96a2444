"""What every step of one search works with."""

from dataclasses import dataclass, field

from duipai.inputs.source import InputSource
from duipai.judging.model import Test
from duipai.judging.programs import Programs
from duipai.model import Request
from duipai.search.results import OnEvent
from duipai.search.surveyor import Surveyor
from duipai.workspace.model import Workspace

type KnownTest = tuple[Test, str | None]  # with the identity of the source that made it, if one did


@dataclass(frozen=True)
class Context:
    """Holds the problem, its built programs and its source of inputs, for one search."""

    workspace: Workspace
    programs: Programs
    source: InputSource
    on_event: OnEvent = lambda _event: None
    notes: list[str] = field(default_factory=list)  # for the report; any step may add one
    surveyor: Surveyor | None = None  # if the source is a generator
    replayed: dict[Request, KnownTest] = field(default_factory=dict)  # those that passed
