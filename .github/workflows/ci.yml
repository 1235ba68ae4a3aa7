name: ci
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: bash .ci/run
      - name: Grade one notebook into the job summary
        run: .venv/bin/reglab score source/01-predictions/predictions.ipynb --format markdown --min 100 >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: preview
          path: preview
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, programs: Scripts }
          - { os: macos-latest, programs: bin }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      # In a venv, Windows starts every Python through a launcher, which the limits must see past.
      - name: Make a venv
        env:
          PROGRAMS: ${{ matrix.programs }}
        run: |
          python -m venv .venv
          echo "$GITHUB_WORKSPACE/.venv/$PROGRAMS" >> "$GITHUB_PATH"
      - run: python -m pip install --quiet --editable '.[dev]'
      - run: reglab demo demo
      - name: Grade one notebook into the job summary
        run: reglab score source/01-predictions/predictions.ipynb --format markdown --min 100 >> "$GITHUB_STEP_SUMMARY"
      # With no fork, each submission starts a new Python, so these are the tests in which a system can matter most.
      - name: Test the kit, the limits and the files
        run: >-
          python -m pytest -q -rsf -n auto tests/kit tests/stored
          tests/grading/test_{misbehaving_code,other_systems}.py
          tests/term/test_{calendar,other_file_systems,platforms,saved_tables}.py
