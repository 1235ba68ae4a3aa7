# Verifies every assignment, and grades whatever is committed under submitted/.
# In the repository's settings, under Secrets and variables > Actions, set:
#   the variable REGLAB_PACKAGE  to what pip should install, such as git+https://… of Regression Lab
#   the secret   REGLAB_SECRET   to the text of .reglab/secret, so that hidden cases are the same as on your machine
name: course
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - name: Refuse a public repository
        if: ${{ !github.event.repository.private }}
        run: |
          echo "This repository holds solutions, and its logs would hold marks. Make it private."
          exit 1
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        env:
          PACKAGE: ${{ vars.REGLAB_PACKAGE }}
        run: pip install "${PACKAGE:?Set the repository variable REGLAB_PACKAGE}"
      - name: Verify and grade
        env:
          REGLAB_SECRET: ${{ secrets.REGLAB_SECRET }}
        run: |
          : "${REGLAB_SECRET:?Set the repository secret REGLAB_SECRET}"
          # Students' file names reach the log, where a line could otherwise be taken for a command.
          token=$(openssl rand -hex 16)
          echo "::stop-commands::$token"
          trap 'echo "::$token::"' EXIT
          reglab release
          reglab grade --require-isolation --json results.json
          if compgen -G "submitted/*/*/" > /dev/null; then reglab report; fi
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && github.event.repository.private }}
        with:
          name: results
          path: |
            results.json
            report.html
          if-no-files-found: ignore
