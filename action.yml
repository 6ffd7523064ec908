name: grade
description: Grade the concurrency exercises that a pull request changes, in Docker, on a simulated clock.

inputs:
  path:
    description: The student's checkout, relative to the workspace.
    default: .
  base:
    description: Grade what has changed since this commit. The default is the pull request's base.
    default: ""
  exercises:
    description: Exercise ids, separated by spaces, to grade whether or not they have changed.
    default: ""
  min-score:
    description: The percentage that each graded exercise must reach.
    default: "100"
  course:
    description: A separate, trusted checkout with exercises/, relative to the workspace. The default is the action's own.
    default: ""
  junit:
    description: A file for JUnit XML, relative to the workspace.
    default: ""
  python:
    description: A Python of version 3.11 or later that has pip.
    default: python3

outputs:
  status:
    description: passed, failed, unchanged, needs-review or error.
    value: ${{ steps.grade.outputs.status || 'error' }}
  score:
    description: The points earned. Empty after an error, and when a result is not final.
    value: ${{ steps.grade.outputs.score }}
  max-score:
    description: The points on offer in the graded exercises. Empty whenever the score is.
    value: ${{ steps.grade.outputs.max-score }}

# Python and pip never start in the checkout, and never have it on their path.
runs:
  using: composite
  steps:
    - id: install
      name: Install the grader
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ inputs.python }}
        PYTHONPATH: ""
      run: |
        trap 'echo "::error::The grader was not installed, so nothing was scored. It needs Python 3.11 or later."; exit 3' ERR
        venv=$(mktemp -d "$RUNNER_TEMP/grade.XXXXXX")
        "$PYTHON" -I -m venv --without-pip "$venv"
        "$PYTHON" -I -m pip --python "$venv/bin/python" install --quiet --no-compile "$GITHUB_ACTION_PATH"
        echo "python=$venv/bin/python" >>"$GITHUB_OUTPUT"

    - id: grade
      name: Grade
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        PYTHONPATH: ""
        CHECKOUT: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        EXERCISES: ${{ inputs.exercises }}
        MIN_SCORE: ${{ inputs.min-score }}
        COURSE: ${{ inputs.course }}
        JUNIT: ${{ inputs.junit }}
      run: |
        absolute() { if [[ $1 == /* ]]; then echo "$1"; else echo "$GITHUB_WORKSPACE/$1"; fi; }
        options=("--min-score=$MIN_SCORE" "--base=$BASE")
        read -r -a ids <<<"${EXERCISES//[$'\n',]/ }"
        for id in "${ids[@]}"; do options+=("--exercise=$id"); done
        if [[ $COURSE ]]; then options+=("--course=$(absolute "$COURSE")"); fi
        if [[ $JUNIT ]]; then options+=("--junit=$(absolute "$JUNIT")"); fi
        "$PYTHON" -I -m grader ci "${options[@]}" "$(absolute "$CHECKOUT")"
