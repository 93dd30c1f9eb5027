name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15] # macos-15 is Apple silicon
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: Install bubblewrap, and let it make namespaces
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # The runner's image has it. Ubuntu's own package is a snap, with a /tmp of its own.
      - name: Require Chromium, without which the report's tests skip
        if: runner.os == 'Linux'
        run: chromium --version
      - run: .ci/run

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - run: docker build --platform linux/amd64 --tag hdrgroup .
      - name: Group a rendered shoot under the container contract
        run: |
          mkdir shoot output
          docker run --env PYTHONPATH=src --volume "$PWD/shoot:/shoot" hdrgroup \
            python -m hdrgroup data render /shoot --groups 10
          docker run --read-only --network none \
            --volume "$PWD/shoot/images:/input/images:ro" --volume "$PWD/output:/output" hdrgroup
          test "$(wc -l < output/predictions.csv)" = "$(wc -l < shoot/public_manifest.csv)"
