"""Naming a new job while the values of its variables are unknown, so that a rename is noticed."""

import re

from nomad_provider.diagnostics.errors import CancelledError, ProviderError
from nomad_provider.resources.job.facts import parse_wanted
from nomad_provider.resources.job.memo import Memo
from nomad_provider.resources.job.wanted import Wanted
from nomad_schemas.core import UNKNOWN, known, replace
from nomad_schemas.job import Hcl2, Job

# A job's label cannot use a variable, but these attributes can.
_COMPUTED_NAME = re.compile(r'(?m)(?<![\w.-])(id|namespace|region)\s*=(?!\s*"[^"$%]*"\s*$)')


def has_fixed_name(jobspec: str) -> bool:
    return not _COMPUTED_NAME.search(jobspec)


def with_stand_ins(memo: Memo, config: Job) -> Wanted | None:
    """Parse the job with a stand-in for each unknown value. Only the result's name is true."""

    def filled(values: dict[str, str] | None) -> dict[str, str] | None:
        if not isinstance(values, dict):
            return values
        # This is a valid string, number and boolean.
        return {name: "1" if value is UNKNOWN else value for name, value in values.items()}

    hcl2 = config.hcl2
    if isinstance(hcl2, Hcl2):
        hcl2 = replace(hcl2, vars=filled(hcl2.vars), vars_wo=filled(hcl2.vars_wo))
    inputs = [config.jobspec, config.json, config.namespace, hcl2]
    if not (known(inputs) and has_fixed_name(config.jobspec)):
        return None
    try:
        return parse_wanted(memo, replace(config, hcl2=hcl2), config.namespace)
    except CancelledError:
        raise
    except ProviderError:  # the apply parses it with the real values
        return None
