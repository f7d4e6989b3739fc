name: hive layouts
on: pull_request
permissions:
  contents: read
env:
  HARNESS: git+URL@COMMIT # where your copy of harness lives
  HARNESS_CACHE: /tmp/harness-cache
jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.base_ref }}
          path: before
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install "$HARNESS"
      - uses: actions/cache@v4
        with:
          path: ${{ env.HARNESS_CACHE }}
          key: stack-${{ env.HARNESS }}
      - run: harness bench --dataset before/sales --source sample --for-gate --out base
      # A wrong answer (status 1) goes on to the comparison, which names it.
      - run: harness bench --dataset ./sales --source sample --for-gate --out new || test $? = 1
      - run: harness compare base new --out summary.md
      - if: ${{ !cancelled() && hashFiles('summary.md') != '' }}
        run: cat summary.md >> "$GITHUB_STEP_SUMMARY"
