"""The files of a release. Their zips are stand-ins: test_registry.py installs the real one."""

import hashlib
import json

import pytest

from nomad_provider import __version__

PREFIX = f"terraform-provider-nomad_{__version__}_"
ZIPS = [f"{PREFIX}darwin_arm64.zip", f"{PREFIX}linux_amd64.zip"]


@pytest.fixture
def dist(tmp_path):
    for name in (*ZIPS, "terraform-provider-nomad_0.0.1_linux_amd64.zip"):
        (tmp_path / name).write_text(name)
    return tmp_path


def test_a_release_has_what_the_registries_require(publisher, dist):
    done = publisher.release(dist)
    assert (done.returncode, done.stderr) == (0, "")
    release = dist / "release"
    manifest, sums, signature = (
        release / f"{PREFIX}{end}" for end in ("manifest.json", "SHA256SUMS", "SHA256SUMS.sig")
    )
    summed = [*(release / name for name in ZIPS), manifest]
    assert set(release.iterdir()) == {*summed, sums, signature}
    assert json.loads(manifest.read_text()) == {
        "version": 1,
        "metadata": {"protocol_versions": ["6.0"]},
    }
    assert sums.read_text().splitlines() == [
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}" for file in summed
    ]
    assert b"BEGIN PGP" not in signature.read_bytes()
    assert publisher.run("gpg", "--verify", signature, sums).returncode == 0


def test_a_key_must_be_named_exactly_and_should_be_rsa(publisher, dist):
    publisher.add_key("one@curves.invalid", "ed25519")
    publisher.add_key("two@curves.invalid", "ed25519")
    assert "names 2 keys" in publisher.release(dist, key="curves.invalid").stderr
    done = publisher.release(dist, key="one@curves.invalid")
    assert done.returncode == 0
    assert "only RSA and DSA" in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--key", ""], "make release GPG_KEY="),
        (["--key", "nobody@example.invalid"], "could not find the key nobody@"),
        (["--namespace", "acme"], "needs both"),
        (["--registry", "/dev/null/site", "--namespace", "../acme"], "letters and digits"),
        (["--dist", "/dev/null/dist"], "Run `make dist-all`"),
    ],
)
def test_bad_options_write_nothing(publisher, dist, options, message):
    done = publisher.release(dist, *options)
    assert done.returncode
    assert message in done.stderr
    assert not (dist / "release").exists()


def test_a_registry_keeps_what_it_has_published(publisher, dist):
    site = dist / "site"
    discovery = site / ".well-known/terraform.json"
    versions = site / "v1/providers/acme/nomad/versions"
    for file, document in (
        (discovery, {"modules.v1": "/modules/"}),
        (versions, {"versions": [{"version": "0.0.1"}]}),
    ):
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(document))
    options = ("--registry", site, "--namespace", "Acme")
    for _ in range(2):
        assert publisher.release(dist, *options).returncode == 0
    assert json.loads(discovery.read_text()).keys() == {"modules.v1", "providers.v1"}
    older, newer = json.loads(versions.read_text())["versions"]
    assert (older["version"], newer["version"]) == ("0.0.1", __version__)
    assert newer["platforms"] == [
        {"os": "darwin", "arch": "arm64"},
        {"os": "linux", "arch": "amd64"},
    ]

    (dist / ZIPS[0]).write_text("rebuilt")
    assert "Raise the version" in publisher.release(dist, *options).stderr
    assert (versions.parent / __version__ / ZIPS[0]).read_text() == ZIPS[0]
