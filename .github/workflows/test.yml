name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      # The runner has Chrome, ChromeDriver and Go already.
      - run: sudo apt-get update && sudo apt-get install -y xvfb xdotool glslang-tools
      - run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
          echo "$(go env GOPATH)/bin" >> "$GITHUB_PATH"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/fxreel
          key: fxreel-${{ github.run_id }}-${{ matrix.python }}
          restore-keys: fxreel-
      - run: make thorough
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: report-${{ matrix.python }}
          path: out/report

  elsewhere:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-24.04-arm]
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install --constraint constraints.txt . hypothesis pytest
      # These need no OpenGL, which those runners lack.
      - run: python -m pytest -q tests/api/test_same_bits.py tests/cli/test_windows.py tests/sim/test_short_cuts.py
