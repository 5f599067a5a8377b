"""From the objects that were read to the module's files and the summary."""

import io
from pathlib import Path
from types import SimpleNamespace

import pytest

from nomad_provider import __version__
from nomad_provider.commands.export import summary
from nomad_provider.commands.export.draft import Draft
from nomad_provider.commands.export.existing import Existing
from nomad_provider.commands.export.inventory import Unlisted
from nomad_provider.commands.export.links import link
from nomad_provider.commands.export.module import files_of, layout_of
from nomad_provider.commands.export.scope import scope_of
from nomad_provider.commands.export.special_cases import add_special_cases
from nomad_provider.commands.export.states import States
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.generation.configuration import configuration_of
from nomad_provider.listing import Entry
from nomad_schemas.acl.policy import AclPolicy, JobAcl
from nomad_schemas.core import blank, fields, from_api
from nomad_schemas.core.model import block_model
from nomad_schemas.job import Job
from nomad_schemas.namespace import Namespace
from nomad_schemas.variable import Variable
from nomad_schemas.volumes.host import HostVolume

JOBSPEC = 'job "web" {\r\n}\r\n'


def entry(kind, name, namespace="", **stub):
    return Entry(f"nomad_{kind}", name, namespace, name, {"ParentID": "", **stub})


def draft(kind, name, state, namespace="", **details):
    offers = {(f"nomad_{kind}", name)}
    return Draft(
        entry(kind, name, namespace), name, configuration_of(state), offers=offers, **details
    )


def job(**hcl2):
    block = blank(block_model(fields(Job)["hcl2"]), **hcl2)
    state = blank(Job, jobspec=JOBSPEC, task_groups=[], hcl2=block)
    add_special_cases(None, found := draft("job", "web", state, "default"), state, "private")
    return found


def files(*drafts, source="localhost/local/nomad", **existing):
    link(drafts, {})
    return {file.path: file for file in files_of(layout_of(drafts, Existing(**existing)), source)}


def test_a_resource_refers_to_what_it_needs_and_is_imported():
    scope = blank(JobAcl, namespace="team")
    policy = blank(AclPolicy, name="dev", rules_hcl="node {\r\n}", description="", job_acl=scope)
    found = files(
        draft("acl_policy", "dev", policy),
        draft("namespace", "team", blank(Namespace, id="team", name="team", create_index=7)),
    )
    assert list(found) == ["imports.tf", "providers.tf", "acl_policies.tf", "namespaces.tf"]
    assert 'import {\n  to = nomad_namespace.team\n  id = "team"\n}' in found["imports.tf"].text
    assert (
        found["namespaces.tf"].text == 'resource "nomad_namespace" "team" {\n  name = "team"\n}\n'
    )
    assert found["acl_policies.tf"].text.split("\n\n") == [
        'resource "nomad_acl_policy" "dev" {\n  name = "dev"',
        "  rules_hcl = <<-EOT\n    node {\n    }\n  EOT",
        "  job_acl {\n    namespace = nomad_namespace.team.name\n  }\n}\n",
    ]


def test_a_jobspec_and_its_variable_files_are_written_byte_for_byte():
    found = files(job(var_files=["a = 1", '{"b": 2}']))
    assert {path: file.text for path, file in found.items() if "/" in path} == {
        "private/.gitignore": "*\n!.gitignore\n",
        "jobs/web.nomad.hcl": JOBSPEC,
        "private/web.1.vars.hcl": "a = 1",
        "private/web.2.vars.json": '{"b": 2}',
    }
    assert 'jobspec = file("${path.module}/jobs/web.nomad.hcl")' in found["jobs.tf"].text


def test_a_job_with_secret_variables_is_left_out():
    with pytest.raises(ProviderError, match="write-only variables"):
        job(vars_wo_version=1)


def test_a_job_depends_on_each_volume_that_it_mounts_per_allocation():
    state, web = from_api(HostVolume, {"Name": "data[0]", "Namespace": "default"}), job()
    volume = Draft(entry("dynamic_host_volume", "data[0]", "default"), "d", configuration_of(state))
    add_special_cases(None, volume, state, "private")
    web.needs.add(("host", "default", "data"))
    found = files(web, volume)
    assert "depends_on = [nomad_dynamic_host_volume.d]" in found["jobs.tf"].text


def test_an_incomplete_resource_and_its_import_are_comments():
    found = files(draft("namespace", "team", blank(Namespace, name="team"), flaw="It lacks\nall."))
    for name in ("imports.tf", "namespaces.tf"):
        assert all(line[:1] in ("", "#") for line in found[name].text.splitlines())
        assert '"team"' in found[name].text


def test_only_the_values_of_variables_are_secret():
    state = blank(Variable, path="db", items={"a": "hunter2"})
    add_special_cases(None, variable := draft("variable", "db", state), state, "private")
    found = files(job(), job(vars={"a": "hunter2"}), variable)
    secret = [path for path, file in found.items() if file.secret]
    assert secret == ["private/.gitignore", "private/web.flags.json", "private/db.items.json"]
    assert secret[1:] == [path for path, file in found.items() if "hunter2" in file.text]


def test_jobs_get_a_file_for_each_namespace_if_there_are_several():
    def names(*namespaces):
        drafts = (draft("job", each.lower(), blank(Job), each) for each in namespaces)
        return sorted(files(*drafts).keys() - {"imports.tf", "providers.tf"})

    assert names("team") == ["jobs.tf"]
    assert names("default", "Team", "team", "override") == [
        "jobs-override.tf",
        "jobs-team.tf",
        "jobs.tf",
    ]


@pytest.mark.parametrize(
    ("folder", "providers"),
    [({}, ["providers.tf"]), ({"has_terraform_block": True}, []), ({"uses_nomad": True}, [])],
)
def test_appending_repeats_no_file_and_no_terraform_block(folder, providers):
    folder = {"has_configuration": True, "file_stems": {"imports", "jobs", "jobs_2"}, **folder}
    assert list(files(job(), **folder)) == [
        *("imports_2.tf", *providers, "jobs/web.nomad.hcl", "jobs_3.tf")
    ]
    assert files(**folder) == {}


@pytest.mark.parametrize(
    ("source", "version"),
    [
        ("localhost/local/nomad", __version__),
        ("HashiCorp/nomad", "1.4"),
        ("a.test/b/nomad", f"{__version__[0]}.0"),
    ],
)
def test_the_provider_has_a_version_constraint(source, version):
    assert f'      version = ">= {version}"' in files(source=source)["providers.tf"].text


def summary_of(*drafts, existing=None, **findings):
    usual = {"skipped": {}, "unlisted": [], "managed": {}, "unmatched_patterns": []}
    inventory = SimpleNamespace(
        nomad=SimpleNamespace(address="http://nomad.test"),
        scope=scope_of(["job"], [], with_variables=False),
        states=States(),
        **usual | {"saw_everything": True} | findings,
    )
    existing = existing or Existing()
    text = summary.text(inventory, layout_of(drafts, existing), existing, Path("my module"))
    return [line.strip() for line in text.splitlines()]


@pytest.mark.parametrize(
    ("folder", "words"),
    [
        ({"has_terraform_block": True}, "Add the provider `nomad`"),
        ({"resources": {"nomad_job.mine"}}, "no --state holds: nomad_job.mine."),
    ],
)
def test_the_summary_says_what_the_folder_lacks(folder, words):
    assert words in "\n".join(summary_of(job(), existing=Existing(**folder)))
    assert words not in "\n".join(summary_of(job()))


def test_the_summary_of_an_empty_cluster():
    lines = summary_of()
    assert lines[:2] == ["Exported from http://nomad.test to my module:", "nothing"]
    assert "cd 'my module'" in lines
    assert not {"Left out:", "Before you keep it:"} & set(lines)


def test_the_summary_counts_what_is_left_out():
    skipped = {
        ("nomad_job", "stopped"): [entry("job", name, "a") for name in "\x1bbcdefg"],
        ("nomad_variable", "secret"): [entry("variable", "db", "a")],
    }
    unlisted = [Unlisted("", what, "forbidden") for what in ("quotas", "node pools")]
    lines = summary_of(skipped=skipped, unlisted=unlisted, saw_everything=False)
    assert lines[lines.index("Left out:") + 1 :][:4] == [
        r"7 jobs: stopped (\u001b@a, b@a, c@a, d@a, e@a and 2 more)",
        "1 variable: secret (db@a)",
        "quotas, node pools: forbidden",
        "whatever Nomad hides from this token, which is not a management token",
    ]


@pytest.mark.parametrize(
    ("written", "words"),
    [
        (draft("acl_policy", "a", blank(AclPolicy)), "1 ACL policy in acl_policies.tf"),
        (draft("acl_policy", "a", blank(AclPolicy), flaw="Why."), "is commented out"),
        (job(), "Read jobs/ before you commit it"),
        (job(vars={"a": "b"}), "private/ holds values that may be secret"),
        (draft("job", "a", blank(Job), advice=["Look at this"]), "Look at this: nomad_job.a."),
    ],
)
def test_the_summary_says_what_to_look_at(written, words):
    assert words in "\n".join(summary_of(written))


@pytest.mark.parametrize(
    ("terminal", "shown"), [(False, ""), (True, f"\r{'Reading':60}\r\r{'':60}\r")]
)
def test_progress_shows_on_a_terminal_alone_and_is_erased(terminal, shown):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    with summary.progress(stream) as show:
        show("Reading")
    assert stream.getvalue() == shown
