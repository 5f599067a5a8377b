"""Work that a plan is spared."""

import subprocess
import sys

from nomad_provider.jobspec.comparing.text import same_text
from nomad_provider.jobspec.hcl import syntax
from nomad_provider.jobspec.hcl.heredocs import LONG, without_long_heredocs
from nomad_provider.jobspec.hcl.impure import impure_functions
from nomad_provider.jobspec.parsing import variables
from nomad_provider.jobspec.parsing.offline import check_syntax
from nomad_provider.jobspec.source import Source


def test_a_jobspec_is_tokenised_once(monkeypatch):
    scanner, scanned = syntax._Scanner, []
    monkeypatch.setattr(syntax, "_Scanner", lambda text: scanned.append(text) or scanner(text))
    text = 'variable "a" {}\njob "once" {\nid = uuidv4()\nname = <<E\n' + "a\n" * LONG + "E\n}\n"
    check_syntax(Source(text))
    assert same_text(text, text + "# A comment.\n")
    assert (list(variables.declared(text)), impure_functions(Source(text))) == (["a"], ["uuidv4"])
    assert "<<" not in without_long_heredocs(text)
    assert scanned.count(text) == 1


def test_a_plan_of_unchanged_jobs_loads_neither_a_parser_nor_a_writer():
    script = f"import sys; sys.path[:0] = {sys.path}; import nomad_provider.resources.job"
    command = [sys.executable, "-c", f"{script}; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    names = {name.rpartition(".")[2] for name in loaded if ".jobspec." in name}
    assert "syntax" in names
    assert not names & {"hcl_job", "emulation", "probe", "offline", "readable", "counts"}
