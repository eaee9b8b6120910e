name: Evals
on:
  pull_request:
  push:
    branches: [main]

env:
  TRACESITE_GIT: ${{ vars.TRACESITE_GIT }} # Set this variable to tracesite's git URL.

permissions:
  contents: read

jobs:
  evals:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - name: Run a shard
        run: ./run-evals --shard ${{ matrix.shard }} --out traces/shard-${{ matrix.shard }} # Your command.
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: traces-${{ matrix.shard }}
          path: traces

  report:
    needs: evals
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      pull-requests: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        id: cached
        with:
          path: ~/.cargo/bin/tracesite
          key: tracesite-0.2.0
      - name: Install tracesite
        if: steps.cached.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$TRACESITE_GIT" tracesite
      - uses: actions/download-artifact@v4
        with:
          pattern: traces-*
          path: traces
          merge-multiple: true
      - name: Fetch the main branch's last good batch
        run: |
          run=$(gh run list --workflow "$GITHUB_WORKFLOW" --branch main --event push --status success --limit 1 \
            --json databaseId --jq '.[0].databaseId // empty')
          if [ -n "$run" ] && ! gh run download "$run" --pattern 'traces-*' --dir baseline; then
            echo "::warning::The baseline has expired, so this batch is compared with nothing."
          fi
      - name: Build the report
        run: |
          options=(--strict --max-cost 50)
          if [ -d baseline ]; then
            options+=(--baseline baseline)
            # The main branch is not gated against itself, so that what is merged becomes the baseline.
            [ "$GITHUB_EVENT_NAME" = push ] || options+=(--fail-on-regression --max-cost-increase 25)
          fi
          tracesite build traces -o site "${options[@]}"
      - name: Post the summary
        if: ${{ !cancelled() && hashFiles('site/summary.md') != '' }}
        env:
          # Pull requests from forks have no right to comment.
          PULL_REQUEST: ${{ !github.event.pull_request.head.repo.fork && github.event.pull_request.number || '' }}
        run: |
          cat site/summary.md >> "$GITHUB_STEP_SUMMARY"
          if [ -n "$PULL_REQUEST" ]; then
            gh pr comment "$PULL_REQUEST" --body-file site/summary.md --edit-last --create-if-none
          fi
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: site
      - uses: actions/upload-pages-artifact@v3
        if: github.event_name == 'push'
        with:
          path: site

  publish:
    needs: report
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment: github-pages
    steps:
      - uses: actions/deploy-pages@v4
