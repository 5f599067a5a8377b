"""A plan binds the files that a job reads, except those that its own apply writes."""

import shutil
import subprocess
import time

import pytest

from acceptance.support import UPDATE
from acceptance.support.jobspecs import idle

TEMPLATE = 'template {\ndestination = "local/app.conf"\ndata = file(%s)\n}'
WRITER = """
variable "text" {}
resource "terraform_data" "writer" {
  triggers_replace = var.text
  provisioner "local-exec" {
    command = "printf ${var.text} > app.conf"
  }
}
"""
AFTER_WRITER = {"depends_on": ["terraform_data.writer"]}
WITH_WRITER = {"lifecycle": {"replace_triggered_by": ["terraform_data.writer"]}}
OUR_ERROR = "A file that the job reads has changed since the plan"


def declare(jobs, key, release=1, path='"app.conf"', group="", **arguments):
    parts = {"job": f"meta = {{ release = {release} }}", "group": group, "task": TEMPLATE % path}
    jobs.declare(key, idle(jobs.id(key), **parts), hcl2={"allow_fs": True}, **arguments)


def deployed(jobs, key):
    assert not jobs.live(key)["Stop"]
    return jobs.task(key)["Templates"][0]["EmbeddedTmpl"]


def start_with_writer(jobs, terraform):
    terraform.write(WRITER)
    terraform.write("one", "app.conf")
    terraform.environment["TF_VAR_text"] = "one"
    jobs_of_release(jobs, 1)
    terraform.try_apply().succeeded()
    terraform.environment["TF_VAR_text"] = "two"
    jobs_of_release(jobs, 2)
    declare(jobs, "new", **AFTER_WRITER)
    declare(jobs, "flag", purge_on_destroy=True, **AFTER_WRITER)


def jobs_of_release(jobs, release):
    declare(jobs, "replaced", **WITH_WRITER)
    declare(jobs, "edited", release, **AFTER_WRITER)
    declare(jobs, "meta", release, group='meta = { a = file("app.conf") }', **AFTER_WRITER)
    declare(jobs, "flag", **AFTER_WRITER)


def apply_at_once(terraform):
    terraform.try_apply().succeeded()


def apply_one_by_one(terraform):
    terraform.try_apply("-parallelism=1").succeeded()


def apply_saved(terraform):
    terraform.plan("-out=saved")
    terraform.try_apply("saved").succeeded()


def apply_saved_alone(terraform):
    terraform.plan("-out=saved")
    shutil.rmtree(terraform.folder / ".terraform/nomad")
    terraform.try_apply("saved").succeeded()


def apply_after_asking(terraform, meanwhile=lambda: None, exit_code=0):
    options = {"cwd": terraform.folder, "env": terraform.environment, "text": True}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([terraform.cli, "apply", "-no-color"], **options, **pipes) as process:
        assert any("Only 'yes'" in line for line in process.stdout)
        meanwhile()
        output, _ = process.communicate("yes\n", timeout=300)
    assert process.returncode == exit_code, output
    return " ".join(output.split())


SLOW = pytest.mark.slow


@pytest.mark.both_clis
@pytest.mark.parametrize(
    "apply",
    [
        apply_at_once,
        pytest.param(apply_one_by_one, marks=SLOW),
        pytest.param(apply_saved, marks=SLOW),
        pytest.param(apply_saved_alone, marks=SLOW),
        pytest.param(apply_after_asking, marks=[SLOW, pytest.mark.launched]),
    ],
)
def test_a_file_that_the_apply_writes_is_deployed(jobs, terraform, apply):
    start_with_writer(jobs, terraform)
    before = jobs.state("edited")["file_digests"]
    apply(terraform)
    for key in ("replaced", "edited", "meta", "new"):
        assert deployed(jobs, key) == "two"
    assert jobs.state("meta")["task_groups"][0]["meta"] == {"a": "two"}
    assert deployed(jobs, "flag") == "one"  # its plan registered nothing
    jobs.apply(flag=UPDATE)
    assert jobs.state("edited")["file_digests"] != before


@SLOW
def test_rendered_is_corrected_after_such_an_apply(jobs, terraform):
    terraform.declare("provider", "nomad", render_jobs=True)
    start_with_writer(jobs, terraform)
    apply_saved(terraform)
    jobs.apply(flag=UPDATE)
    for key in jobs.arguments:
        assert '"EmbeddedTmpl":"two"' in jobs.state(key)["rendered"]

    terraform.environment["TF_VAR_text"] = "three"
    jobs_of_release(jobs, 3)
    terraform.try_apply().failed("render_jobs", "Apply again")
    assert (deployed(jobs, "replaced"), deployed(jobs, "edited")) == ("three", "two")
    terraform.try_apply().succeeded()
    assert deployed(jobs, "edited") == "three"


@SLOW
@pytest.mark.launched
def test_an_edit_while_terraform_asks_is_refused(jobs, terraform):
    def edit():
        terraform.write("unreviewed", "app.conf")
        time.sleep(1)  # as long as a person needs to type "yes"

    terraform.write("one", "app.conf")
    declare(jobs, "edited")
    jobs.create()
    declare(jobs, "edited", 2)
    assert OUR_ERROR in apply_after_asking(terraform, edit, exit_code=1)
    assert deployed(jobs, "edited") == "one"


@SLOW
def test_a_plan_that_was_given_up_binds_nothing(jobs, terraform):
    declare(jobs, "new")
    for text in ("one", "two", "three"):
        terraform.write(text, "app.conf")
        terraform.plan(f"-out={text}")
    terraform.try_apply("two").failed(OUR_ERROR)
    terraform.write("one", "app.conf")
    terraform.plan("-out=one")
    terraform.write("two", "app.conf")
    terraform.plan()
    terraform.write("one", "app.conf")
    terraform.try_apply("one").succeeded()
    assert deployed(jobs, "new") == "one"


@SLOW
@pytest.mark.both_clis
def test_a_plan_is_applied_in_a_copy_of_its_folder(jobs, terraform):
    terraform.write("one", "app.conf")
    for key in ("edited", "replaced"):
        declare(jobs, key, path='abspath("app.conf")')
    jobs.create()
    terraform.write("two", "app.conf")
    declare(jobs, "new", path='"${abspath(".")}/app.conf"')
    terraform.plan("-out=saved", "-replace=nomad_job.replaced")
    copy = terraform.sibling()
    shutil.copy(terraform.state_file, copy.state_file)
    (terraform.folder / "app.conf").unlink()
    copy.try_apply("saved").succeeded()
    shutil.copy(copy.state_file, terraform.state_file)
    assert {deployed(jobs, key) for key in jobs.arguments} == {"two"}
    copy.assert_settled()
