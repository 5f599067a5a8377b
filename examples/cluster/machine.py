"""A stand-in for a cloud machine: `machine.py start NAME` and `machine.py stop NAME`.

`start` returns at once. The machine then boots in the background, and runs a Nomad agent with
MACHINE_CONFIG. `stop` cuts its power, which ends its tasks too, and deletes its disk.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

SCRIPT = Path(__file__).resolve()
LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"


def start(disk):
    nomad = shutil.which(os.environ["MACHINE_NOMAD"])
    if not nomad:
        sys.exit("Nomad was not found. Put it on the PATH, or set the variable nomad.")
    disk.mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        free_port = listener.getsockname()[1]
    (disk / "machine.hcl").write_text(
        f'name = "{disk.name}"\n'
        f"ports {{ http = {free_port} }}\n"
        'advertise {\n http = "127.0.0.1"\n rpc = "127.0.0.1"\n serf = "127.0.0.1"\n}\n'
        f'client {{ network_interface = "{LOOPBACK}" }}\n'
    )
    (disk / "role.hcl").write_text(os.environ["MACHINE_CONFIG"])
    with (disk / "console.log").open("w") as log:
        machine = subprocess.Popen(
            [sys.executable, SCRIPT, "boot", disk.name, nomad],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    (disk / "pid").write_text(str(machine.pid))


def boot(disk, nomad):
    configs = (SCRIPT.with_name("loopback.hcl"), disk / "machine.hcl", disk / "role.hcl")
    command = [nomad, "agent", f"-data-dir={disk / 'data'}", *(f"-config={c}" for c in configs)]
    # A new machine has none of your NOMAD_, CONSUL_ or VAULT_ variables.
    environment = {"PATH": os.environ["PATH"], "CHECKPOINT_DISABLE": "1"}
    seconds = float(os.environ.get("MACHINE_BOOT_SECONDS", 0))
    threading.Timer(seconds, subprocess.run, [command], {"env": environment}).start()


def stop(disk):
    if not disk.exists():
        return
    for process_id in processes(disk):
        with suppress(ProcessLookupError):
            os.kill(process_id, signal.SIGKILL)
    for mount in sorted(mounts(disk), reverse=True):  # a client that runs as root makes some
        subprocess.run(["umount", "-l", mount], check=False)
    shutil.rmtree(disk, ignore_errors=True)


def processes(disk):
    """Return the machine's first process and its descendants, unless it has ended already."""
    table = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,args="], text=True)
    rows = [line.split(maxsplit=2) for line in table.splitlines()]
    first = (disk / "pid").read_text()
    found = [own for own, _, command in rows if own == first and f"boot {disk.name} " in command]
    for process_id in found:  # the list grows as children are found
        found += [own for own, parent, _ in rows if parent == process_id]
    return [int(process_id) for process_id in found]


def mounts(disk):
    table = Path("/proc/mounts")
    lines = table.read_text().splitlines() if table.exists() else []
    points = (line.split()[1].replace("\\040", " ") for line in lines)
    return [point for point in points if point.startswith(f"{disk}/")]


if __name__ == "__main__":
    action, name, *arguments = sys.argv[1:]
    disk = Path("machines", name).resolve()
    {"start": start, "boot": boot, "stop": stop}[action](disk, *arguments)
