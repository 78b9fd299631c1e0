# For a repository that commits its catalog as shapes.csv and its bundle as kernels/.
# Copy this to .github/workflows/, and set the repository variable CUBESMITH_GIT to the address of
# cubesmith's repository and CUBESMITH_REV to the commit or tag that wrote the bundle.
name: kernels

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  CUBESMITH_CACHE_DIR: ${{ github.workspace }}/.cubesmith-cache

jobs:
  install:
    runs-on: ubuntu-latest
    steps:
      - id: cache
        uses: actions/cache@v4
        with:
          path: tool
          key: cubesmith-${{ runner.os }}-${{ vars.CUBESMITH_REV }}
      - if: steps.cache.outputs.cache-hit != 'true'
        env:
          GIT: ${{ vars.CUBESMITH_GIT }}
          REV: ${{ vars.CUBESMITH_REV }}
        run: cargo install --locked --git "$GIT" --rev "$REV" --root tool cubesmith
      - uses: actions/upload-artifact@v4
        with:
          name: cubesmith
          path: tool/bin/cubesmith

  review:
    needs: install
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v4
        with:
          name: cubesmith
      - run: sudo install cubesmith /usr/local/bin
      - name: The committed bundle is current
        run: cubesmith generate shapes.csv --out kernels --check
      - name: No case is more than 2% slower, or gone
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" "$BASE"
          if [ -d "$RUNNER_TEMP/base/kernels" ]; then
            cubesmith diff "$RUNNER_TEMP/base/kernels" kernels --format markdown --fail-slower 2 >> "$GITHUB_STEP_SUMMARY"
          fi

  verify:
    needs: install
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: cubesmith
      - run: sudo install cubesmith /usr/local/bin
      - uses: actions/cache@v4
        with:
          path: .cubesmith-cache
          key: verdicts-${{ matrix.shard }}-${{ vars.CUBESMITH_REV }}-${{ hashFiles('kernels/**') }}
          restore-keys: verdicts-${{ matrix.shard }}-${{ vars.CUBESMITH_REV }}-
      - run: cubesmith verify kernels --shard ${{ matrix.shard }}/${{ strategy.job-total }} --junit results.xml
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results-${{ matrix.shard }}
          path: results.xml
