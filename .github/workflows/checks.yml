name: checks

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements.lock
      - run: make lint

  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      HARNESS_CACHE: /tmp/harness-cache
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements.lock
      - name: Cache Java, Hadoop, Tez and Hive
        uses: actions/cache@v4
        with:
          path: ${{ env.HARNESS_CACHE }}
          key: stack-for-tests-${{ hashFiles('ansible/stack/*') }}
          restore-keys: stack-
      - run: make test
