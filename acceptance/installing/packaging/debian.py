"""Files from Debian's packages. Nothing is installed, so this needs no root and changes nothing."""

import shutil
import subprocess

import pytest

from tools.programs import fetched


def package(name):
    """Return the folder in which a package of this machine's release is unpacked."""
    if not shutil.which("apt-get"):
        pytest.skip(f"needs apt-get, to fetch {name}")

    def unpack(folder):
        folder.mkdir()
        _apt(fetched("debian-apt", _update), "download", name, cwd=folder)
        (file,) = folder.glob("*.deb")
        subprocess.run(["dpkg-deb", "--extract", file, folder], check=True)
        file.unlink()

    return fetched(f"debian-{name}", unpack)


def program(package_name, name):
    return next(package(package_name).glob(f"**/bin/{name}"))


def _update(home):
    (home / "lists" / "partial").mkdir(parents=True)
    (home / "apt.conf").write_text(
        f'Dir::State::Lists "{home}/lists"; Dir::Cache "{home}"; Acquire::Languages "none";\n'
        "#clear APT::Update;\n"  # hooks, which would touch the machine's own files
    )
    _apt(home, "update", "--error-on=any")


def _apt(home, *arguments, **options):
    subprocess.run(["apt-get", "-qq", "-c", home / "apt.conf", *arguments], check=True, **options)
