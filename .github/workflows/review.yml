name: review

on: pull_request

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  # Runs the pull request's code, so it can only read.
  report:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    defaults:
      run:
        shell: bash
        working-directory: .
    outputs:
      report: ${{ steps.report.outputs.base64 }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - name: Install
        run: python -m pip install -c constraints.txt -e .
      - name: Reproduce
        run: dvc repro --force
      - name: Report
        id: report
        # The checkout is the pull request merged into its base, which is then the first parent.
        # Add `--fail-if-worse 1` to fail when test RMSE has surely risen by over 1%.
        run: |
          status=0
          report=$(fitline report "$(git rev-parse --short HEAD^1)") || status=$?
          printf '%s\n' "$report" >> "$GITHUB_STEP_SUMMARY"
          echo "base64=$(printf '%s' "$report" | base64 -w0)" >> "$GITHUB_OUTPUT"
          exit "$status"
      - name: Check that the committed metrics are current
        run: fitline check

  # Can write a comment, so it runs none of the pull request's code.
  comment:
    needs: report
    if: >-
      !cancelled() && needs.report.outputs.report != ''
      && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - name: Keep one comment updated
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.pull_request.number }}
          MARK: "<!-- fitline ${{ github.workflow }} -->"
          REPORT: ${{ needs.report.outputs.report }}
        run: |
          body=$(echo "$MARK"; echo "$REPORT" | base64 -d)
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK))) | .id'
          id=$(gh api --paginate "$ISSUES/$NUMBER/comments" --jq "$ours" | sed -n 1p)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$ISSUES/comments/$id" --raw-field body="$body"
          else
            gh api --silent --method POST "$ISSUES/$NUMBER/comments" --raw-field body="$body"
          fi
