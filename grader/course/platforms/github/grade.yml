# Grades a workspace at each push. Copy it to .github/workflows/ in the assignment's template.
# It reads these of the repository or its organisation:
#   the variable GPULAB_REPOSITORY  OWNER/NAME of a repository that holds the students' kit
#   the variable GRADED_LABS        such as "3 4"; by default, every lab of the workspace
#   the secret GPULAB_TOKEN         only if the kit's repository is private
name: Grade

on: [push, workflow_dispatch]

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - name: Check the settings
        if: vars.GPULAB_REPOSITORY == ''
        run: echo "::error::Set the variable GPULAB_REPOSITORY to the kit's OWNER/NAME." && false

      - uses: actions/checkout@v4
        with:
          path: work
          persist-credentials: false

      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.GPULAB_REPOSITORY }}
          token: ${{ secrets.GPULAB_TOKEN || github.token }}
          path: kit
          persist-credentials: false

      - name: Build the grader
        run: make -C kit setup && make -C kit -s -j "$(nproc)"

      # A platform's format leaves out the measured points, which a shared runner cannot give.
      - name: Grade
        shell: bash
        env:
          GRADED_LABS: ${{ vars.GRADED_LABS }}
        run: |
          read -ra labs <<<"${GRADED_LABS:-$(basename -a work/labs/[0-9]*/ | xargs)}"
          status=0
          kit/build/gpulab grade "${labs[@]}" --from work/labs --backend emulator \
            --format autolab 2>feedback.txt >scores.json || status=$?
          cat feedback.txt scores.json
          sed 's/^/    /' feedback.txt >>"$GITHUB_STEP_SUMMARY"
          exit "$status"
