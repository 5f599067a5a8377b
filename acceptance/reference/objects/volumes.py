from contextlib import contextmanager

_CAPABILITY = {"AccessMode": "single-node-writer", "AttachmentMode": "file-system"}


@contextmanager
def csi_volume(nomad, volume_id, plugin_id="hostpath", namespace="default"):
    """Make a volume outside Terraform, and yield its external ID."""
    volume = {
        "ID": volume_id,
        "Name": volume_id,
        "Namespace": namespace,
        "PluginID": plugin_id,
        "RequestedCapabilities": [_CAPABILITY],
    }
    body = {"Volumes": [volume]}
    reply = nomad.put("/v1/volume/csi/{}/create", volume_id, namespace=namespace, body=body)
    try:
        yield reply["Volumes"][0]["ExternalID"]
    finally:
        nomad.delete("/v1/volume/csi/{}/delete", volume_id, namespace=namespace)
