# docs/guides/publishing.md describes the secrets and the steps around this.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Let the tests make a bare root without being root
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install Wine, which runs the zip for Windows
        run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends wine wine64
      - run: make test test-slow test-platforms test-pythons
      - name: Check that the zips are this tag's
        run: ls "dist/terraform-provider-nomad_${GITHUB_REF_NAME#v}_linux_amd64.zip"
      - uses: actions/upload-artifact@v4
        with:
          name: zips
          path: dist/*.zip

  apply:
    needs: build
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_version: "1.15.5"
          terraform_wrapper: false
      - uses: hashicorp/setup-nomad@v1.0.0
        with:
          version: "1.11.3"
      - uses: actions/download-artifact@v5
        with:
          name: zips
          path: dist
      - name: Apply a job with this platform's zip
        run: |
          NOMAD_BIN=$(command -v nomad)
          TERRAFORM_BIN=$(command -v terraform)
          export NOMAD_BIN TERRAFORM_BIN
          make .venv/ready
          .venv/bin/python -m pytest acceptance/installing/packaging/test_zip.py

  apply-on-windows:
    needs: build
    runs-on: windows-2025
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_version: "1.15.5"
          terraform_wrapper: false
      - uses: hashicorp/setup-nomad@v1.0.0
        with:
          version: "1.11.3"
      - uses: actions/download-artifact@v5
        with:
          name: zips
          path: dist
      - name: Install the zip, and apply a job with it
        shell: pwsh
        run: |
          $zip = Get-Item dist/*_windows_amd64.zip
          $nomad, $terraform = (Get-Command nomad, terraform).Source
          python acceptance/getting_started/first_job.py $zip.FullName $nomad $terraform

  publish:
    needs: [apply, apply-on-windows]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: zips
          path: dist
      # Signing needs only Python's standard library, so no package is installed beside the key.
      - name: Sign
        env:
          GPG_PRIVATE_KEY: ${{ secrets.GPG_PRIVATE_KEY }}
          GPG_PASSPHRASE: ${{ secrets.GPG_PASSPHRASE }}
          GPG_KEY: ${{ vars.GPG_KEY }}
          PYTHONPATH: provider
        run: |
          gpg --batch --import <<<"$GPG_PRIVATE_KEY"
          python3 -m tools.release --key "$GPG_KEY"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/release/* --verify-tag --generate-notes
