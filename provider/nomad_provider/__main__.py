from nomad_provider.cli import main

main()
