import re
import sys
from argparse import ArgumentParser
from pathlib import Path

from tools import ROOT, release
from tools.release.assets import write_release
from tools.release.registry import add_release
from tools.release.signing import Key


def main() -> None:
    parser = ArgumentParser(prog="python -m tools.release", description=release.__doc__)
    parser.add_argument("--key", help="the GnuPG key to sign with (GPG_KEY for make)")
    parser.add_argument("--registry", help="a web root to add the release to (REGISTRY_DIR)")
    parser.add_argument("--namespace", help="its namespace there (REGISTRY_NAMESPACE)")
    parser.add_argument("--dist", type=Path, default=ROOT / "dist", help="where the zips are")
    options = parser.parse_args()
    # Make passes a variable that is not set as an empty value.
    if not options.key:
        parser.error("name the signing key: make release GPG_KEY=FINGERPRINT")
    if bool(options.registry) != bool(options.namespace):
        parser.error("a private registry needs both REGISTRY_DIR and REGISTRY_NAMESPACE")
    namespace = (options.namespace or "").lower()  # as the CLIs ask for it
    if namespace and not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", namespace):
        parser.error("REGISTRY_NAMESPACE must be letters and digits, with single dashes between")

    key = Key(options.key)
    if not key.suits_terraform_registry:
        print("Warning: the public Terraform Registry takes only RSA and DSA keys", file=sys.stderr)
    folder = write_release(options.dist, key)
    print(*sorted(folder.iterdir()), sep="\n")
    if options.registry:
        add_release(Path(options.registry).expanduser(), namespace, folder, key)
        print(f'Serve {options.registry} over HTTPS, and use source = "HOST/{namespace}/nomad".')


if __name__ == "__main__":
    try:
        main()
    except (release.ReleaseError, OSError) as error:
        sys.exit(str(error))
