"""One Terraform working directory."""

import base64
import json
import re
import shutil
import subprocess
import uuid

from acceptance.support import witness
from acceptance.support.configuration import Expression, render
from acceptance.support.resource import ResourceHandle
from acceptance.support.run import Run
from tools.dev_agent import clean_environment

_META_ARGUMENTS = ("lifecycle", "depends_on", "provider")
_COMMAND_SECONDS = 300


class Workspace:
    def __init__(self, folder, cli, agent, cli_configuration):
        self.folder, self.cli, self.agent = folder, cli, agent
        self.environment = clean_environment(
            TF_CLI_CONFIG_FILE=str(cli_configuration),
            TF_IN_AUTOMATION="1",
            NOMAD_ADDR=agent.address,
            NOMAD_TOKEN=agent.token,
        )
        self.host = "registry.opentofu.org" if "tofu" in cli.name else "registry.terraform.io"
        self._blocks = {}
        self._running_provider, self._only_checks = None, False
        #: What was seen to work, as (type, aspect); the `covers` marker is checked against it.
        self.witnessed = set()

    def use(self, agent):
        """Point the provider, and the check at teardown, at another agent."""
        self.agent = agent
        self.environment.update(NOMAD_ADDR=agent.address, NOMAD_TOKEN=agent.token)

    def attach(self, running_provider, *, only_checks=False):
        """Spare each command the provider's launches and the checksum of its package.

        With `only_checks`, just the empty plan after each apply attaches.
        """
        self._running_provider, self._only_checks = running_provider, only_checks
        if not only_checks:
            lock = self.folder / ".terraform.lock.hcl"
            lock.write_text(re.sub(r"hashes = \[[^]]*]", "", lock.read_text()))

    # Configuration

    def declare(self, *labels, **arguments):
        """Set a block, such as `declare("data", "nomad_job", "web", job_id="web")`."""
        late_values = {}

        def resolve_late(value):
            name = f"late_{uuid.uuid4().hex[:8]}"
            late_values[name] = {"input": render(value, resolve_late)}
            return Expression(f"terraform_data.{name}.output")

        body = {
            k: v if k in _META_ARGUMENTS else render(v, resolve_late) for k, v in arguments.items()
        }
        for label in reversed(labels):
            body = {label: body}
        scaffolding = [{"resource": {"terraform_data": late_values}}] if late_values else []
        self._blocks[labels] = [body, *scaffolding]
        self._save()

    def remove(self, *labels):
        del self._blocks[labels]
        self._save()

    def _save(self):
        documents = [document for parts in self._blocks.values() for document in parts]
        (self.folder / "declared.tf.json").write_text(json.dumps(documents or {}))

    def write(self, hcl, name="main.tf"):
        (self.folder / name).write_bytes(hcl if isinstance(hcl, bytes) else hcl.encode())

    def resource(self, type_name, name="this", **constant_arguments):
        return ResourceHandle(self, type_name, name, constant_arguments)

    # Commands

    def start(self, *arguments, is_check=False, launch=False):
        """Start a command in its own process group, as a terminal would.

        With `launch`, the providers are the command's children even if others attach.
        """
        environment = self.environment
        attaches = self._running_provider and (is_check or not self._only_checks)
        if attaches and not launch and not _needs_launch(arguments[0], environment):
            source = f"{self.host}/hashicorp/nomad"
            environment = self._running_provider.offer(source, self.folder, environment)
        return subprocess.Popen(
            [self.cli, *arguments],
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def finish(self, process, *, killed=False):
        """Wait for a command. Pass `killed` if the test has killed its provider."""
        try:
            stdout, stderr = process.communicate(timeout=_COMMAND_SECONDS)
        finally:
            process.kill()
        return Run(process.returncode, stdout, stderr, killed=killed)

    def run(self, *arguments):
        return self.finish(self.start(*arguments))

    def try_plan(self, *flags):
        return self.run("plan", "-json", *flags)

    def try_apply(self, *flags):
        return self.run("apply", "-json", "-auto-approve", *flags)

    def plan(self, *flags):
        return self.try_plan(*flags).succeeded()

    def planned(self, *flags):
        """Save a plan as the file `saved`, and return each resource's change in full."""
        self.plan("-out=saved", *flags)
        shown = json.loads(self.run("show", "-json", "saved").succeeded().output)
        return {change["address"]: change["change"] for change in shown.get("resource_changes", [])}

    def assert_settled(self, *flags):
        run = self.finish(self.start("plan", "-json", *flags, is_check=True)).succeeded()
        assert run.actions == {}, self.run("plan", "-no-color", *flags).output

    def apply(self, actions, *flags):
        """Apply, demanding exactly these actions by address, and an empty plan afterwards."""
        run = self.try_apply(*flags).succeeded()
        assert run.actions == actions, f"applied {run.actions}\n{run.warnings}"
        self.assert_settled(*(flag for flag in flags if flag.startswith("-parallelism")))
        return run

    def read(self, type_name, **arguments):
        """Return a data source's attributes. Nothing else may be pending."""
        self.declare("data", type_name, "read", **arguments)
        assert self.try_apply().succeeded().actions == {}
        result = self.state(f"data.{type_name}.read")
        self.remove("data", type_name, "read")
        return result

    def destroy(self, *flags):
        managed = [
            (resource["type"], instance["attributes"])
            for resource in self.stored()["resources"]
            for instance in resource["instances"]
            if resource["mode"] == "managed" and resource["type"].startswith("nomad_")
        ]
        run = self.try_apply("-destroy", *flags).succeeded() if managed else None
        for type_name, attributes in managed:
            assert witness.is_gone(self.agent, type_name, attributes), f"{attributes['id']} is left"
        return run

    def tear_down(self):
        """Destroy what is left. The configuration goes first: a test may leave it invalid."""
        for file in self.folder.glob("*.tf*"):
            if file.name not in ("declared.tf.json", "required.tf") and file.suffix in (
                ".tf",
                ".json",
            ):
                file.unlink()
        self._blocks = {k: v for k, v in self._blocks.items() if k[0] == "provider"}
        self._save()
        self.destroy()

    # State

    @property
    def state_file(self):
        return self.folder / "terraform.tfstate"

    def stored(self):
        text = self.state_file.read_text() if self.state_file.exists() else ""
        return json.loads(text) if text else {"resources": [], "outputs": {}}

    def instance(self, address):
        """Return the state's record of a resource, or None."""
        for resource in self.stored()["resources"]:
            prefix = "data." if resource["mode"] == "data" else ""
            if (
                address == f"{prefix}{resource['type']}.{resource['name']}"
                and resource["instances"]
            ):
                return resource["instances"][0]
        return None

    def state(self, address):
        return self.instance(address)["attributes"]

    @property
    def outputs(self):
        return {name: output["value"] for name, output in self.stored()["outputs"].items()}

    def seed_state(self, address, attributes, *, schema_version=0, private=None, **instance):
        """Add a resource to the state as another provider would have. `private` is base64."""
        type_name, name = address.split(".")
        private = private or base64.b64encode(b"null").decode()
        instance.update(schema_version=schema_version, attributes=attributes, private=private)
        resource = {
            "mode": "managed",
            "type": type_name,
            "name": name,
            "provider": f'provider["{self.host}/hashicorp/nomad"]',
            "instances": [instance],
        }
        others = [
            r for r in self.stored()["resources"] if (r["type"], r["name"]) != (type_name, name)
        ]
        header = {
            "version": 4,
            "terraform_version": "1.5.7",
            "serial": 1,
            "lineage": str(uuid.uuid4()),
        }
        self.state_file.write_text(
            json.dumps({**header, "outputs": {}, "resources": [*others, resource]})
        )

    def sibling(self):
        """Return an initialised workspace with this configuration and no state."""
        folder = self.folder.with_name(f"{self.folder.name}-{uuid.uuid4().hex[:6]}")
        shutil.copytree(
            self.folder, folder, symlinks=True, ignore=shutil.ignore_patterns("*.tfstate*")
        )
        other = Workspace(folder, self.cli, self.agent, self.environment["TF_CLI_CONFIG_FILE"])
        other.environment, other._blocks = dict(self.environment), dict(self._blocks)
        other._running_provider, other._only_checks = self._running_provider, self._only_checks
        return other


def _needs_launch(command, environment):
    """`init` installs no attached provider, and only a launched one logs through the CLI."""
    return command == "init" or any(name.startswith("TF_LOG") for name in environment)
