"""Every difference from the Go provider that the estate is meant to show, with its reason.

A pattern matches `plan.STEP.ADDRESS.ATTRIBUTE`, the same for `state` and for `nomad` (the object
that Nomad holds), or `data.ADDRESS.ATTRIBUTE`. STEP is create, update or destroy.
"""

INTENDED = {
    # Terraform demands that a provider stores what was configured. Only the Go SDK is excused.
    r"state.*\.empty\.(parameters|secrets|context)": "a configured {} stays {}",
    r"state.*\.(max_token_ttl|nomad_csi_volume.full.capacity_m..)": "the spelling stays",
    r"state.*\.oidc_client_secret": "null, as under ignore_changes an empty one would erase it",
    # The Go provider plans the old value, and is wrong whenever the update changes it.
    r"plan.update.nomad_job.*\.(status|stable|deployment_status)": "a new version changes them",
    r"plan.update.*volume.*\.(state|schedulable|(controllers|nodes)_\w+|plugin_provider_version)": (
        "a plugin's health changes by itself"
    ),
    r"plan.update.nomad_dynamic_host_volume.full.capacity.*": "the plugin decides the new size",
    r"plan.create.nomad_volume.least.context": "a takeover keeps the context that Nomad has",
    r"nomad.*\.(Access|Attachment)Mode": "Nomad sets a volume's modes when a job claims it",
    r"nomad.*(quota|sentinel).*Index": "the Go client sends zeros, which the stand-in stores",
    r"data.nomad_(acl_policies|datacenters|jwks|scaling_policies|scheduler_config)\.\w+\.id": (
        "the Go provider makes up a new ID at each read"
    ),
    r"data.nomad_(acl_token.*\.roles.*|job.full.constraints)": "the Go provider leaves them empty",
}
