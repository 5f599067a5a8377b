resource "nomad_csi_volume" "least" {
  volume_id = "csi-least"
  name      = "csi-least"
  plugin_id = "hostpath"
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}

resource "nomad_csi_volume" "empty" {
  volume_id  = "csi-empty"
  name       = "csi-empty"
  plugin_id  = "hostpath"
  parameters = {}
  secrets    = {}
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
  mount_options {
    fs_type     = "ext4"
    mount_flags = []
  }
}

resource "nomad_csi_volume" "full" {
  volume_id    = "csi-full"
  name         = "csi-full"
  plugin_id    = "hostpath"
  namespace    = nomad_namespace.full.name
  capacity_min = "${var.revision}GiB"
  capacity_max = "20GiB"
  parameters   = { tier = "fast" }
  secrets      = { key = "revision ${var.revision}" }
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
  mount_options {
    fs_type     = "ext4"
    mount_flags = ["noatime"]
  }
  topology_request {
    required {
      topology { segments = { rack = "R1" } }
    }
  }
}

resource "nomad_external_volume" "least" {
  volume_id = "external-least"
  name      = "external-least"
  plugin_id = "hostpath"
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}

resource "nomad_external_volume" "empty" {
  volume_id  = "external-empty"
  name       = "external-empty"
  plugin_id  = "hostpath"
  parameters = {}
  secrets    = {}
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
  mount_options {
    fs_type     = "ext4"
    mount_flags = []
  }
}

resource "nomad_external_volume" "full" {
  volume_id    = "external-full"
  name         = "external-full"
  plugin_id    = "hostpath"
  namespace    = nomad_namespace.full.name
  capacity_min = "10MiB"
  capacity_max = "20MiB"
  parameters   = { tier = "fast" }
  secrets      = { key = "secret" }
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
  mount_options {
    fs_type     = "ext4"
    mount_flags = ["noatime"]
  }
  topology_request {
    required {
      topology { segments = { rack = "R1" } }
    }
  }
}

resource "nomad_csi_volume_registration" "least" {
  volume_id   = "registration-least"
  name        = "registration-least"
  plugin_id   = "hostpath"
  external_id = "registration-least"
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}

resource "nomad_csi_volume_registration" "empty" {
  volume_id   = "registration-empty"
  name        = "registration-empty"
  plugin_id   = "hostpath"
  external_id = "registration-empty"
  parameters  = {}
  secrets     = {}
  context     = {}
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
  mount_options {
    fs_type     = "ext4"
    mount_flags = []
  }
}

resource "nomad_csi_volume_registration" "full" {
  volume_id   = "registration-full"
  name        = "registration-full"
  plugin_id   = "hostpath"
  external_id = "registration-full"
  namespace   = nomad_namespace.full.name
  parameters  = { tier = "fast" }
  secrets     = { key = "revision ${var.revision}" }
  context     = { node_attach_driver = "hostpath" }
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
  mount_options {
    fs_type     = "ext4"
    mount_flags = ["noatime"]
  }
  topology_request {
    required {
      topology { segments = { rack = "R1" } }
    }
  }
}

resource "nomad_volume" "least" {
  volume_id       = "legacy-least"
  name            = "legacy-least"
  plugin_id       = "hostpath"
  external_id     = "legacy-least"
  access_mode     = "single-node-writer"
  attachment_mode = "file-system"
}

resource "nomad_volume" "empty" {
  volume_id   = "legacy-empty"
  name        = "legacy-empty"
  plugin_id   = "hostpath"
  external_id = "legacy-empty"
  parameters  = {}
  secrets     = {}
  context     = {}
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
  mount_options {
    fs_type     = "ext4"
    mount_flags = []
  }
}

resource "nomad_volume" "full" {
  volume_id   = "legacy-full"
  name        = "legacy-full"
  plugin_id   = "hostpath"
  external_id = "legacy-full"
  namespace   = nomad_namespace.full.name
  parameters  = { tier = "fast" }
  secrets     = { key = "revision ${var.revision}" }
  context     = { node_attach_driver = "hostpath" }
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
  mount_options {
    fs_type     = "ext4"
    mount_flags = ["noatime"]
  }
  topology_request {
    required {
      topology { segments = { rack = "R1" } }
    }
  }
}

resource "nomad_dynamic_host_volume" "least" {
  name      = "host-least"
  plugin_id = "mkdir"
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}

resource "nomad_dynamic_host_volume" "empty" {
  name       = "host-empty"
  plugin_id  = "mkdir"
  parameters = {}
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}

resource "nomad_dynamic_host_volume" "full" {
  name         = "host-full"
  plugin_id    = "mkdir"
  namespace    = nomad_namespace.full.name
  capacity_min = "1.0 GiB"
  capacity_max = "1${var.revision} GiB"
  parameters   = { mode = "0755" }
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
  constraint {
    attribute = "$${attr.kernel.name}"
    operator  = "!="
    value     = "plan9"
  }
}

resource "nomad_dynamic_host_volume_registration" "least" {
  name      = "registered-least"
  node_id   = var.node_id
  host_path = var.host_folder
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}

resource "nomad_dynamic_host_volume_registration" "full" {
  name       = "registered-full"
  node_id    = var.node_id
  host_path  = var.host_folder
  namespace  = nomad_namespace.full.name
  capacity   = "${var.revision}.0 GiB"
  parameters = { tier = "fast" }
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}
