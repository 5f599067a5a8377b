on:
  pull_request:
  push:
    branches: [main]

concurrency: nomad-${{ github.ref }}

env:
  NOMAD_ADDR: ${{ vars.NOMAD_ADDR }}
  PROVIDER: ${{ vars.NOMAD_PROVIDER }}

jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: hashicorp/setup-terraform@v3
      - run: sh init.sh
      - run: terraform plan -input=false -out=tfplan
        env:
          NOMAD_TOKEN: ${{ secrets.PLAN_TOKEN }}
      - uses: actions/upload-artifact@v4
        with: { name: plan, path: tfplan, retention-days: 1 }

  apply:
    if: github.event_name == 'push'
    needs: plan
    environment: production
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: hashicorp/setup-terraform@v3
      - run: sh init.sh
      - uses: actions/download-artifact@v4
        with: { name: plan }
      - run: terraform apply -input=false tfplan
        env:
          NOMAD_TOKEN: ${{ secrets.APPLY_TOKEN }}
