"""Which authorities the provider trusts on Windows. acceptance/connection tests client keys."""

import pytest

from acceptance.reference.connection.test_tls import authority, secure, user  # noqa: F401

pytestmark = pytest.mark.core

ADD_TO_STORE = """
import ctypes, ssl, sys
der = ssl.PEM_cert_to_DER_cert(open(sys.argv[1]).read())
crypt = ctypes.WinDLL("crypt32")
crypt.CertOpenStore.restype = ctypes.c_void_p
SYSTEM, LOCAL_MACHINE, X509, ALWAYS = 10, 2 << 16, 1, 4
store = ctypes.c_void_p(crypt.CertOpenStore(SYSTEM, 0, None, LOCAL_MACHINE, sys.argv[2]))
assert crypt.CertAddEncodedCertificateToStore(store, X509, der, len(der), ALWAYS, None)
crypt.CertCloseStore(store, 0)
"""


def test_it_trusts_the_root_store_and_no_file(wine, secure, authority, user):  # noqa: F811
    def export(folder, status):
        return wine.run(
            *("export", folder, "--type=namespace"),
            status=status,
            NOMAD_ADDR=secure.address,
            NOMAD_TOKEN=secure.token,
            NOMAD_CLIENT_CERT=wine.path(user.cert),
            NOMAD_CLIENT_KEY=wine.path(user.key),
            SSL_CERT_FILE=wine.path(authority.cert),
        )

    # With C: as the working drive, /etc is C:\etc, which any user may create.
    for place in ("etc/ssl/certs/ca-certificates.crt", "Program Files/Common Files/ssl/cert.pem"):
        (wine.drive_c / place).parent.mkdir(parents=True)
        (wine.drive_c / place).write_bytes(authority.cert.read_bytes())
    wine.python(ADD_TO_STORE, wine.path(authority.cert), "CA")
    assert "not trusted" in export("refused", status=1)
    wine.python(ADD_TO_STORE, wine.path(authority.cert), "ROOT")
    assert "Exported from https://" in export("trusted", status=0)
    wine.python(ADD_TO_STORE, wine.path(authority.cert), "Disallowed")
    assert "not trusted" in export("distrusted", status=1)
