from nomad_schemas.core import Model, output


class Key(Model):
    key_id: str = output("The key's ID.", api="kid")
    key_type: str = output("`RSA` or `OKP`.", api="kty")
    key_use: str = output("What it is for: `sig`.", api="use")
    algorithm: str = output("The signature algorithm.", api="alg")
    modulus: str = output("An RSA key's modulus, in base64url.", api="n")
    exponent: str = output("An RSA key's exponent, in base64url.", api="e")
    curve: str = output("An OKP key's curve.", api="crv")
    x: str = output("An OKP key's bytes, in base64url.", api="x")


class Jwks(Model):
    """Reads the public keys that verify workload identities. Needs Nomad 1.7."""

    id: str = output("An opaque ID.")
    keys: list[Key] = output("The keys, sorted by ID.")
    pem_keys: list[str] = output("The same keys in PEM form, in the same order.")
