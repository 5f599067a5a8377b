"""Signing with a key in the user's GnuPG keyring."""

import os
import shutil
import subprocess

from tools.release import ReleaseError

_RSA_AND_DSA = ("1", "3", "17")  # OpenPGP's numbers for them


class Key:
    def __init__(self, name: str) -> None:
        """Find the one secret key that a fingerprint, an ID or an address names."""
        listing = _gpg(f"find the key {name}", "--with-colons", "--list-secret-keys", "--", name)
        records = [line.split(":") for line in listing.decode().splitlines()]
        primaries = [record for record in records if record[0] == "sec"]
        if len(primaries) != 1:
            raise ReleaseError(f"{name} names {len(primaries)} keys. Give a fingerprint.")
        self.id = primaries[0][4]
        self.suits_terraform_registry = primaries[0][3] in _RSA_AND_DSA
        self._name = name

    def public_armor(self) -> str:
        return _gpg("export the public key", "--armor", "--export", self.id).decode()

    def sign(self, file: os.PathLike[str]) -> bytes:
        """Return a detached signature: binary, whatever gpg.conf says, as the CLIs demand."""
        passphrase = os.environ.get("GPG_PASSPHRASE", "")
        unattended = ("--batch", "--pinentry-mode", "loopback", "--passphrase-fd", "0")
        return _gpg(
            "sign",
            *(unattended if passphrase else ()),
            *("--no-armor", "--local-user", self._name, "--output", "-"),
            *("--detach-sign", os.fspath(file)),
            given=passphrase,
        )


def _gpg(purpose: str, *arguments: str, given: str = "") -> bytes:
    if not shutil.which("gpg"):
        raise ReleaseError("gpg is not on the PATH. Install GnuPG.")
    done = subprocess.run(["gpg", *arguments], input=given.encode(), capture_output=True)
    if done.returncode:
        raise ReleaseError(f"gpg could not {purpose}:\n{done.stderr.decode().strip()}")
    return done.stdout
