variable "management_token" {
  description = "A UUID from your secret store. It becomes the cluster's first token."
  type        = string
  ephemeral   = true
}

variable "image" {
  description = "Stands for the clients' machine image. Changing it replaces them."
  type        = string
  default     = "v1"
}

variable "address" {
  description = "An address that is known before the server exists, as a DNS name would be."
  type        = string
  default     = null
}

variable "server_ports" {
  description = "Three free ports on 127.0.0.1."
  type        = object({ http = number, rpc = number, serf = number })
  default     = { http = 14646, rpc = 14647, serf = 14648 }
}

variable "server_boot_seconds" {
  description = "How long the server's machine takes to boot, and so to open its ports."
  type        = number
  default     = 12
}

variable "nomad" {
  description = "The Nomad program that the machines run."
  type        = string
  default     = "nomad"
}

variable "python" {
  description = "Python 3, which runs machine.py and the service."
  type        = string
  default     = "python3"
}
