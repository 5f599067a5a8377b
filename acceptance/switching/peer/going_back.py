"""The step of the guide's "Go back" that edits the state, read from the guide."""

import re
import subprocess

from tools import ROOT
from tools.programs import package

GUIDE = ROOT / "docs/guides/switching.md"


def clean_state(terraform):
    (program,) = re.findall(r"jq '(.*?)'", GUIDE.read_text(), re.DOTALL)
    pulled = terraform.run("state", "pull").succeeded().output
    jq = package("jq", "1.8.1") / "bin/jq"
    terraform.write(subprocess.check_output([jq, program], input=pulled.encode()), "cleaned")
    terraform.run("state", "push", "cleaned").succeeded()
