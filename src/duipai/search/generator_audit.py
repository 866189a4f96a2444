"""Audits the generator on the seed of a failure, since a fault there makes inputs that it never meant."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from threading import Event

from duipai.audit.findings import Finding, FindingKind
from duipai.audit.probe import Checks
from duipai.data import head_of
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.inputs.generator import Generator
from duipai.inputs.source import draw_samples
from duipai.model import MIB, Role
from duipai.processes.threads import result_of, thread_pool
from duipai.search.context import Context
from duipai.search.results import Failure


@contextmanager
def generator_audited(context: Context, failure: Failure) -> Iterator[None]:
    """Audit while the block runs, and raise at its end if the generator is at fault."""
    workspace, generator, stop = context.workspace, context.source, Event()
    if (
        failure.maker is None
        or workspace.settings.no_audit
        or not isinstance(generator, Generator)
        or generator.is_chained
        or context.programs.validator
        or workspace.shape_vouches_for(failure.input)
    ):
        yield
        return
    ladder = generator.ladder
    source = replace(workspace.roles[Role.GENERATOR], arguments=ladder.program.arguments)
    checks = Checks(workspace.builder(stop), source, Role.GENERATOR, workspace.limits, ladder.files, stop)
    with closing(checks), thread_pool(1, stop) as pool:
        audit = pool.submit(checks.examine, generator.request_for(failure.seed))
        yield
        finding = result_of(audit)
    if finding and _spoils_inputs(finding, generator, failure):
        message = _(
            "The generator {name} has undefined behaviour on seed {seed}, so its input may be illegal."
        )
        raise BrokenProgramError(
            message.format(name=source.name, seed=failure.seed),
            _("Mend it, and run again. RAND_MAX is 32,767 on Windows, but 2 billion elsewhere."),
            finding.text,
        )


def _spoils_inputs(finding: Finding, generator: Generator, failure: Failure) -> bool:
    """Tell whether a fault changes what is printed. An overflow does so only by negative numbers."""
    if finding.kind is not FindingKind.UNDEFINED or not finding.wraps_around:
        return finding.kind is FindingKind.UNDEFINED
    inputs = (head_of(failure.input, MIB), *draw_samples(generator, failure.seed))
    return any(re.search(rb"-\d", data) for data in inputs)
