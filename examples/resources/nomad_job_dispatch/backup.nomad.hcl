job "backup" {
  type = "batch"

  parameterized {
    meta_required = ["database"]
  }

  group "backup" {
    task "dump" {
      driver = "raw_exec"

      config {
        command = "/bin/echo"
        args    = ["Dumping ${NOMAD_META_database}"]
      }
    }
  }
}
