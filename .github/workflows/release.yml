# docs/guides/publishing.md describes the secrets and the steps around this.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make test

  build:
    strategy:
      matrix:
        include:
          - { platform: linux_amd64, runner: ubuntu-24.04 }
          - { platform: linux_arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin_amd64, runner: macos-15-intel }
          - { platform: darwin_arm64, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      # `setup` fetches the programs that only the tests need.
      - run: make .venv/ready && make --assume-old=setup dist
      - name: Check that the zip is this tag's, and that Terraform can start it
        env:
          PLATFORM: ${{ matrix.platform }}
        run: |
          unzip -q "dist/terraform-provider-nomad_${GITHUB_REF_NAME#v}_$PLATFORM.zip" -d "$RUNNER_TEMP/zip"
          "$RUNNER_TEMP/zip/terraform-provider-nomad_$GITHUB_REF_NAME" install --as-hashicorp "2.6.1"
          terraform -chdir=examples/resources/nomad_node_pool init
          terraform -chdir=examples/resources/nomad_node_pool validate
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist/*.zip
          if-no-files-found: error

  publish:
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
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
